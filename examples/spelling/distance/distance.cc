#include "distance/distance.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

int EditDistance(const char *from, const char *to)
{
    // row[i] is the distance from what has been read of `from` to the first i bytes of `to`.
    std::vector<int> row(std::strlen(to) + 1);
    std::iota(row.begin(), row.end(), 0);
    for (; *from; from++) {
        int diagonal = row[0]++;
        for (size_t i = 1; i < row.size(); i++) {
            int replaced = diagonal + (*from != to[i - 1]);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}
