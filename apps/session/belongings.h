// A program's belongings are its breakpoints, its watchpoints and the name that it was saved as.
// Before the program is replaced, they are packed into a nameless file at the end of its kept text.
// So `undo` keeps them, and gives them up, together with that text.
#pragma once

// Without room for them, it does nothing.
void belongings_pack(void);

// If the kept text ends with such a file, gives out what is in it and takes it away.
void belongings_unpack(void);
