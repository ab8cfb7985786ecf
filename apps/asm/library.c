#include "apps/asm/assembler.h"
bool library_serves(const Assembler *as, const Symbol *user) {
    return !as && !user;
}
bool library_explains(Assembler *as, const Symbol *user) {
    return !as && !user;
}
void library_link(Assembler *as) {
    (void)as;
}
