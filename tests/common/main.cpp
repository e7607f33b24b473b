#include <gmock/gmock.h>

#include <cstdlib>

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=1", 0);  // property tests repeat exactly, unless the caller picks a seed
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
