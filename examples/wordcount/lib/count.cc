#include "lib/count.h"

#include "lib/stop_words.h"

#include <sstream>

std::map<std::string, int> CountWords(std::istream &text)
{
    std::map<std::string, int> counts;
    for (std::string word; text >> word;)
        counts[word]++;

    std::istringstream stop_words(kStopWords);
    for (std::string word; stop_words >> word;)
        counts.erase(word);
    return counts;
}
