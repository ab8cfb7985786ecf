// The JSON report of a run, filled from the board's VALUE and DIAGNOSTIC frames.
#pragma once

#include "kernel/frame.h"
#include "tools/text.h"

#include <cjson/cJSON.h>

cJSON *report_create(void);

// False if the frame is malformed.
bool report_value(cJSON *report, const Frame *frame);
bool report_diagnostic(cJSON *report, const Frame *frame);

// Adds or replaces a member, which the object then owns.
void json_set(cJSON *object, const char *name, cJSON *member);

// A string of any bytes, made valid UTF-8.
cJSON *json_text(const char *string);

const char *json_string(const cJSON *object, const char *name); // "" if there is none
double json_number(const cJSON *object, const char *name);      // 0 if there is none
uint32_t json_element(const cJSON *array, int index);           // the same

void json_print(Text *out, const cJSON *json);
