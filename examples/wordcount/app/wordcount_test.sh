#!/bin/sh
test "$(echo 'a sprig of thyme' | "$1" | xargs)" = '1 sprig 1 thyme'
