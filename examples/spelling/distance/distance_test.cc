#include "distance/distance.h"

#include <cstdio>

static bool Check(const char *from, const char *to, int expected)
{
    int found = EditDistance(from, to);
    if (found != expected)
        std::printf("'%s' to '%s' is %d, not %d\n", from, to, found, expected);
    return found == expected;
}

int main()
{
    bool ok = Check("", "", 0) && Check("sage", "", 4) && Check("tyme", "thyme", 1) &&
              Check("basil", "bagel", 2);
    return ok ? 0 : 1;
}
