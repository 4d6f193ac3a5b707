#ifndef WORDCOUNT_LIB_COUNT_H
#define WORDCOUNT_LIB_COUNT_H

#include <istream>
#include <map>
#include <string>

// How often each word occurs, apart from those in stop_words.txt.
std::map<std::string, int> CountWords(std::istream &text);

#endif
