// Standard input, shared by the processes of the foreground job.
//
// A guest's services read ahead, up to many kilobytes, so that a read seldom leaves the sandbox.
// Those bytes belong to whichever process reads next. So just one guest holds them at a time, and
// they move on to each process as its slice begins. A process that has ended keeps them until then.
#include "apps/session/session.h"

static uint32_t unread_size(const Services *services) {
    return services->input.size - services->state.input_position;
}

bool process_holds_input(const Process *process) {
    return unread_size(process->guest->services) != 0;
}

// If they do not fit they stay where they are, and the job must not read on past the gap.
static void move_input(Services *from, Guest *guest) {
    Services *to = guest->services;
    if (!to->keep_input && unread_size(to) == 0)
        to->input.size = to->state.input_position = 0;
    if (unread_size(from) != 0 &&
        !buffer_append(guest->arena, &to->input, from->input.bytes + from->state.input_position,
                       unread_size(from))) {
        session.foreground.lost_input = true;
        return;
    }
    to->state.after_return = from->state.after_return;
    to->state.after_key = from->state.after_key;
    from->input.size = from->state.input_position;
    from->state.input_searched = 0;
}

void process_take_input(Process *process) {
    Process *holder = session.input_holder;
    if (holder && holder != process)
        move_input(holder->guest->services, process->guest);
    session.input_holder = process;
}
