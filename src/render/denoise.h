/* Intel Open Image Denoise 2, loaded when it is first wanted. */
#pragma once

#include "image/picture.h"

/* Whether it can be loaded; the error says how to get it. */
kr_status kr_denoiser_check(kr_error *error);

/* Denoises the colour, guided by the layers `albedo` and `normal` if they are there. What it was
 * becomes the layer `raw`; if there is one already, that is what is denoised. `arena` must own the
 * picture, which a failure leaves as it was. */
kr_status kr_denoise(kr_picture *picture, int threads, kr_arena *arena, kr_error *error);
