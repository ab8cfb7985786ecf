// One frame of the view, drawn from the top down. The panes on the left take turns; each row gets
// its part of the registers or the stack as it ends.
#pragma once

#include "apps/ui/view/view.h"

typedef struct Canvas {
    View *view;
    const Guest *guest;
    unsigned y;
    unsigned left_width;
    Row row;
} Canvas;

void canvas_end_row(Canvas *canvas);
void put_heading(Row *row, const char *name);
void draw_heading(Canvas *canvas, const char *name);

// view_code.c
void draw_code(Canvas *canvas, unsigned rows);

// view_values.c
void put_side(Canvas *canvas);
void draw_data(Canvas *canvas, unsigned rows);

static inline unsigned view_register(const View *view, const Terms *terms, unsigned index) {
    return view->floats ? REG_F0 + index : terms_register(terms, index);
}
