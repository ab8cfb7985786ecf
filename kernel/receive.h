// Bytes from the serial ports, gathered by interrupt into one ring.
#pragma once

#include "drivers/serial.h"

// Ctrl-C never enters the ring, so its value is free to mark the place where bytes were lost.
#define RECEIVE_LOSS 0x03

// The port that last sent anything, which is where output goes.
const SerialPort *receive_port(void);

// The oldest unread bytes that lie together. They stay unread until receive_skip.
size_t receive_peek(const uint8_t **bytes);
void receive_skip(size_t count);
size_t receive_backlog(void);

// Whether Ctrl-C has come. If so, drops all that came before it and sets *dropped if there was any.
bool receive_take_break(bool *dropped);

// Sleeps until there is more than `backlog` to read, Ctrl-C comes, or the deadline passes.
void receive_wait(size_t backlog, uint64_t deadline_us);

// Call while not reading. A sender that has been held back for a second is let go and its bytes are
// dropped, because a Ctrl-C may be waiting behind them.
void receive_look_for_break(void);

// XON/XOFF: by default only on a port that cannot hold its sender back.
typedef enum { FLOW_AUTO, FLOW_ON, FLOW_OFF } FlowControl;
void receive_set_flow(FlowControl flow);

// Sends an XON or XOFF that is due. Call with interrupts off.
void receive_signal_flow(void);
