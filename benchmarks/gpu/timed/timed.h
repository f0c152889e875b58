// The list of launches that main.cu times.
#pragma once

using Launch = void (*)(const float *in, float *out, int size);

// Adds a launch to the table. The first build of a row is its reference.
bool addTimed(const char *row, const char *build, Launch launch);

// Hides a number from the optimizer.
int unknown(int number);
