// jdsl's grades of evidence.
#pragma once

#include <cstddef>

namespace hame {

// E0 is seen once, E1 twice or with counterexamples, E2 at least three times with none.
inline const char* evidence_grade(size_t support, size_t counterexamples) {
  if (support < 2) {
    return "E0";
  }
  return support > 2 && counterexamples == 0 ? "E2" : "E1";
}

}  // namespace hame
