/* A scene's animation: evaluating its tracks (track.h) at one frame, and overriding animated
 * values. */
#pragma once

#include "scene/description.h"
#include "schema/param.h"

/* Does what kr_document_set does, but so that the change holds at every frame. Tracks at or under
 * `path` are removed. A track whose value contains `path` gets the change in each keyframe. */
kr_status kr_animation_override(kr_document *document, const char *path, const char *value,
                                kr_error *error);

/* Makes a view of the document in which its key "import" is replaced by what that gives. Free it as
 * the result of kr_animation_evaluate is freed. */
kr_status kr_document_expand(const kr_document *document, kr_document *view, kr_error *error);

/* Does what kr_document_expand does, and writes in every track's value at the document's frame.
 * The result borrows from the original, so free it only with kr_animation_release, even after a
 * failure. */
kr_status kr_animation_evaluate(const kr_document *document, kr_document *evaluated,
                                kr_error *error);

/* Frees what `kr_animation_evaluate` made of `document`. */
void kr_animation_release(const kr_document *document, kr_document *evaluated);

/* Completes a scene that was read from an evaluated document. It passes the frame to Alembic
 * objects, and separates the rigid motion from keyframed transforms. */
kr_status kr_animation_apply_to_objects(const kr_reader *reader, const kr_entries *tracks,
                                        kr_description *description);
