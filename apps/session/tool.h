// A tool is a feature that follows the life of the Session's program and guest: the debugger, a
// check, a timing model, a device's panel. apps/ui/tools.c lists them, in the order that they run.
#pragma once

#include "apps/program/event.h"
#include "apps/vm/guest.h"

// Lines of a file were replaced: `removed` of them from line `first` on, by `added` new ones. An
// insertion before line 3 is {3, 0, 1}, and a change within it is {3, 1, 1}.
typedef struct LineChange {
    const char *file;
    uint32_t first, removed, added;
} LineChange;

// Hooks run outside the sandbox, and may be NULL. One that fails emits a diagnostic first.
typedef struct Tool {
    void (*defaults)(void); // a host attached or left: forget every setting
    void (*forget)(void);   // the program is gone, and another will take its place
    // What the tool holds for this program alone, as plain bytes. They go with the program's text
    // into `undo`, and `restore` gets them when that text comes back.
    const void *(*belongings)(uint32_t *size);
    void (*restore)(const void *bytes, uint32_t size);
    // The program is gone. If it is assembled again, it may have new addresses and file numbers.
    void (*invalidated)(void);
    void (*edited)(const LineChange *change); // always after `invalidated`
    void (*detach)(void);          // the guest is gone, with every block allocated since it began
    bool (*start)(Guest *guest);   // a new guest; false cancels it
    void (*adopt)(Guest *guest);   // a new guest of another process, from `start` or exec
    bool (*prepare)(Guest *guest); // it is about to run; false cancels that
    void (*tick)(Guest *guest);    // a time slice ended, or the guest is about to wait
    bool (*resume)(Guest *guest);  // an observer stopped the guest; true lets it run on
    // A command stopped running the guest. A tool that caused that says so in the event, before it
    // is emitted; afterwards each may give its report, and returns 0 or an ExitStatus.
    void (*explain)(Guest *guest, StoppedEvent *stopped);
    int (*stopped)(Guest *guest);
    void (*show)(const Event *event); // in apps/ui: prints the events that the shell does not know
} Tool;
