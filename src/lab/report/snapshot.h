/* What the report shows of a comparison, kept in compressed form, since the pictures themselves may
 * be freed before the report is written. No mask or block applies to these pictures. */
#pragma once

#include "image/picture.h"
#include "lab/report/packed_plane.h"

/* One picture's part of a layer. */
typedef struct kr_snapshot_side {
    /* The file's own linear values, at its own resolution. */
    kr_packed_plane values;
    /* Only if they are compared as displayed: the display's linear light, at that resolution. */
    kr_packed_plane displayed;
    /* Only if it was filtered to match a picture of another size: what was compared. */
    kr_packed_plane resampled;
} kr_snapshot_side;

typedef struct kr_snapshot_layer {
    const char *name; /* NULL for the picture itself */
    bool is_data;
    kr_snapshot_side sides[2]; /* the reference's and the test's */
    /* If FLIP was measured: its map, so masked and in blocks, plus 1, since floats are evenly
     * spaced from 1 to 2. */
    kr_packed_plane flip;
} kr_snapshot_layer;

/* How one of the two pictures was made. */
typedef struct kr_snapshot_source {
    bool is_display;
    KR_ARRAY(kr_attribute) attributes; /* those that the page's header shows */
} kr_snapshot_source;

typedef struct kr_snapshot {
    kr_window window; /* that was compared */
    int block;        /* the side of the squares that the measures average first */
    const char *mask; /* the name of the mask's file or layer, or "" */
    kr_snapshot_source sources[2];
    KR_ARRAY(kr_snapshot_layer) layers; /* those that are not black in both pictures */
} kr_snapshot;
