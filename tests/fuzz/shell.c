// Any bytes typed at the prompt: nothing breaks, and the prompt comes back.
#include "tests/fuzz/board/board.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    board_play(data, size);
    return 0;
}
