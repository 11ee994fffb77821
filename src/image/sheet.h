/* A contact sheet: small copies of pictures in a grid, each over its label. */
#pragma once

#include "image/picture.h"

enum { KR_MAX_SHEET_CELLS = 1024 };

typedef struct kr_sheet {
    kr_arena arena;
    int count, columns;
    int cell_height, label_lines;
    kr_picture picture; /* linear, but as displayed; it has no pixels until a cell is drawn */
} kr_sheet;

/* Fails without the font. Free the sheet's arena in any case. */
kr_status kr_sheet_start(kr_sheet *sheet, int count, int columns, kr_error *error);

kr_status kr_sheet_draw(kr_sheet *sheet, int index, const kr_picture *picture,
                        const kr_encoding *encoding, const char *label, kr_error *error);
