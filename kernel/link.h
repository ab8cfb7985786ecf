// The board's end of the link to the host command; see protocol.h.
#pragma once

#include "kernel/frame.h"
#include "kernel/protocol.h"

bool link_attached(void);

// Call when the terminal has just given FRAME_START. True if a host has attached.
bool link_accept(void);

// Handles Ctrl-C, and every frame that has arrived unasked.
void link_poll(void);

// Whether Ctrl-C, STOP or the loss of the link has come since link_clear_stop, which returns
// whether unread terminal input went with it.
bool link_stopped(void);
bool link_clear_stop(void);

// Waits for a COMMAND or a REPLY, which is valid until the next call here. False once detached.
bool link_await(FrameType type, Frame *frame);

// Sends `head` and then `body` as one frame, waiting for credit. Does nothing when detached.
void link_send(FrameType type, const void *head, size_t head_size, const void *body, size_t size);

// Sends any number of bytes, in as many frames as they need.
void link_stream(FrameType type, const void *bytes, size_t size);

// Ends a command.
void link_done(int status);

// The host's standard input, without waiting: a count, 0 if none has come yet, or -1 at its end.
int link_input(uint8_t *bytes, size_t size);
bool link_has_input(void);

// Asks the host for more input, unless some is here or has been asked for.
void link_want_input(void);

// Ends what belonged to the last command: its grant of input, and any aside. Unread input stays.
void link_begin_command(void);

// Drops unread input: the next graded case must not see what this one left.
void link_forget_input(void);

// The command line that came in an ASIDE frame, or "". Whoever serves it empties it.
char *link_aside(void);
