#ifndef DISTANCE_DISTANCE_H
#define DISTANCE_DISTANCE_H

/* How many bytes must be inserted, removed or replaced to turn one text into the other. */
int EditDistance(const char *from, const char *to);

#endif
