// What C++ without exceptions and without its standard library needs, under the mangled names.
#include "sdk/libc/stream.h"

#include <stdlib.h>

// operator new and new[]
void *_Znwj(size_t size) {
    void *pointer = malloc(size);
    if (!pointer)
        __die("new: out of memory\n");
    return pointer;
}
ALIAS(_Znaj, _Znwj);

// operator delete and delete[], without and with a size
void _ZdlPv(void *pointer) {
    free(pointer);
}
ALIAS(_ZdaPv, _ZdlPv);
ALIAS(_ZdlPvj, _ZdlPv);
ALIAS(_ZdaPvj, _ZdlPv);

// A guard's first byte says that its static variable has been constructed.
int __cxa_guard_acquire(const char *guard) {
    return !*guard;
}

void __cxa_guard_release(char *guard) {
    *guard = 1;
}

void __cxa_guard_abort(const char *guard) {
    (void)guard;
}

_Noreturn void __cxa_pure_virtual(void) {
    __die("a pure virtual function was called\n");
}

_Noreturn void __cxa_throw_bad_array_new_length(void) {
    __die("new: the array's length is negative or too large\n");
}

// Clean-up code for exceptions names these. It never runs, since nothing can throw.
_Noreturn void _Unwind_Resume(void) {
    __die("C++ exceptions are not supported\n");
}
ALIAS(__gxx_personality_v0, _Unwind_Resume);
ALIAS(__cxa_begin_catch, _Unwind_Resume);
ALIAS(__cxa_end_catch, _Unwind_Resume);

// A class with virtual functions has a type record that points at one of these tables. Only typeid
// and dynamic_cast would read them, and those do not link.
const void *const _ZTVN10__cxxabiv117__class_type_infoE[3] = {0};
const void *const _ZTVN10__cxxabiv120__si_class_type_infoE[3] = {0};
const void *const _ZTVN10__cxxabiv121__vmi_class_type_infoE[3] = {0};

// For thread-local variables in position-independent code. The assembler passes their address.
void *__tls_get_addr(void *variable) {
    return variable;
}
