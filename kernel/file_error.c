// The words for each FileError.
#include "kernel/files.h"

const char *file_error_text(int32_t error) {
    switch (error) {
    case FILE_MISSING: return "no such file";
    case FILE_REFUSED: return "it is outside the allowed folders; --allow DIR adds one";
    case FILE_FULL: return "there is no space left";
    case FILE_TOO_MANY: return "too many files are open";
    case FILE_READ_ONLY: return "it is read-only";
    case FILE_BAD_NAME: return "that is not a usable file name";
    case FILE_NO_STORE: return "this board has no usable file store";
    case FILE_DAMAGED: return "the disk is damaged or of an unknown format; see df";
    case FILE_IS_INPUT: return "it is an input, or in use, and will not be overwritten";
    case FILE_CHANGED:
        return "it changed on the host since it was loaded; save again to overwrite it";
    default: return "it could not be read or written";
    }
}
