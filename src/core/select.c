#include "select.h"

#include <math.h>
#include <stdbool.h>

/* Moves the items below the pivot, or else those not above it, to the front. The swap is
 * unconditional, since a branch on random data is mispredicted half of the time. */
static inline size_t partition(weighted *items, size_t count, double pivot, bool with_equal,
                               double *weight) {
  size_t front = 0;
  for (size_t k = 0; k < count; k++) {
    const weighted item = items[k];
    items[k] = items[front];
    items[front] = item;
    front += with_equal ? item.value <= pivot : item.value < pivot;
  }
  *weight = 0;
  for (size_t k = 0; k < front; k++) {
    *weight += items[k].weight;
  }
  return front;
}

double select_value(weighted *items, size_t count, double target) {
  for (;;) {
    const double pivot =
        middle_of(items[count / 4].value, items[count / 2].value, items[count * 3 / 4].value);
    double weight = 0;
    size_t front = partition(items, count, pivot, false, &weight);
    if (front == 0) {
      front = partition(items, count, pivot, true, &weight);
      if (weight >= target || front == count) {
        return pivot;
      }
    }
    if (weight >= target) {
      count = front;
    } else {
      items += front;
      count -= front;
      target -= weight;
    }
  }
}

double weighted_median(weighted *items, size_t count) {
  if (count == 0) {
    return NAN;
  }
  double half = 0;
  for (size_t k = 0; k < count; k++) {
    half += items[k].weight / 2;
  }
  const double rounding = 1e-12 * half;
  const double lower = select_value(items, count, half - rounding);
  double upper = INFINITY;
  double weight_above = 0;
  for (size_t k = 0; k < count; k++) {
    if (items[k].value > lower) {
      weight_above += items[k].weight;
      upper = items[k].value < upper ? items[k].value : upper;
    }
  }
  return weight_above < half - rounding ? lower : lower / 2 + upper / 2;
}
