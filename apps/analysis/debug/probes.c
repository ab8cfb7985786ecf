// The part of breakpoints and watchpoints that runs in the sandbox.
#include "apps/analysis/debug/points.h"

uint64_t probe_value(const Probe *probe, const Guest *guest) {
    if (probe->kind == POINT_REGISTER)
        return register_bits(guest, probe->where);
    uint64_t value = 0;
    guest_peek(guest, probe->where, &value, probe->size);
    return value;
}

bool probe_suspects(const Probe *probe, const Guest *guest) {
    if (probe->kind != POINT_BREAK)
        return probe_value(probe, guest) != probe->seen;
    if (probe->where != guest->pc)
        return false;
    int32_t left = (int32_t)guest->x[probe->left];
    int32_t right = (int32_t)(guest->x[probe->right] + (uint32_t)probe->seen);
    return probe->accepts & (left < right    ? ACCEPT_LESS
                             : left == right ? ACCEPT_EQUAL
                                             : ACCEPT_GREATER);
}

bool probes_suspect(const Probes *probes, const Guest *guest, bool memory) {
    for (const Probe *probe = probes->list; probe < probes->list + probes->count; probe++)
        if ((memory || probe->kind != POINT_MEMORY) && probe_suspects(probe, guest))
            return true;
    return false;
}
