// Gathers output in one buffer, and writes it to the port that last sent anything.
#include "kernel/transmit.h"

#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"
#include "kernel/receive.h"

#include <string.h>

static uint8_t waiting[LIMIT_TRANSMIT_BYTES];
static size_t waiting_count;

void transmit_flush(void) {
    for (size_t sent = 0; sent < waiting_count;) {
        bool were_on = cpu_disable_interrupts(); // the receive interrupt may write an XOFF
        const SerialPort *port = receive_port();
        receive_signal_flow();
        sent += port->write(port, waiting + sent, waiting_count - sent);
        cpu_restore_interrupts(were_on);
    }
    waiting_count = 0;
}

void transmit_byte(uint8_t byte) {
    waiting[waiting_count++] = byte;
    if (waiting_count == sizeof waiting)
        transmit_flush();
}

void transmit_bytes(const uint8_t *bytes, size_t size) {
    while (size != 0) {
        size_t count = MIN_OF(size, sizeof waiting - waiting_count);
        memcpy(waiting + waiting_count, bytes, count);
        waiting_count += count;
        bytes += count;
        size -= count;
        if (waiting_count == sizeof waiting)
            transmit_flush();
    }
}
