// Requests that a front end sends aside, while another command is under way.
#pragma once

// Serves the request that is waiting, if any. For when no guest is in the middle of a run, as while
// the prompt waits for a key.
void host_serve_aside(void);
