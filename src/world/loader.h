/* The steps of one update of a world, and what they share. Private to this folder.
 *
 * An object's geometry takes three forms:
 * - Its source geometry is the strands or triangles as they are read or grown. It is large, so it
 * is loaded only when one of the other two is not in the cache, and is dropped after use.
 * - Its summary is the bounds and the few facts that placing it and choosing its materials need.
 * - Its shape is what rays meet. That depends on render space, which depends on all the summaries.
 */
#pragma once

#include "base/name_summary.h"
#include "scene/place.h"
#include "world/world.h"

/* What a mesh's faces in one material slot are like. */
typedef struct kr_slot_summary {
    bool has_faces;
    bool lacks_uvs; /* some of those faces have no UVs */
} kr_slot_summary;

/* The facts about an object's geometry that last from one update to the next. */
typedef struct kr_geometry_summary {
    kr_box bounds;       /* in the scene's coordinates */
    size_t strand_count; /* 0 for a surface */
    size_t point_count;
    double default_width; /* the width that strands were given for lack of one; otherwise 0 */
    bool has_uvs;         /* a mesh's, or the strands' root UVs */
    bool has_colors;
    bool is_absent;     /* it has no strands or triangles at this frame, so it is not drawn */
    bool is_incomplete; /* its file has parts that may be absent only at this frame */
    bool lacks_uvs;     /* some faces of a mesh have no UVs */
    kr_material_slots material_slots; /* of a mesh */
    const kr_slot_summary *slots;     /* one for each of those */
} kr_geometry_summary;

/* The strands or triangles of an object, in its own space. */
typedef struct kr_source_geometry {
    kr_shared_arena *memory; /* owns the arrays; NULL until they are loaded */
    kr_strands strands;
    kr_mesh mesh;
    kr_transform transform; /* to the scene's coordinates */
    kr_box bounds;          /* in the scene's coordinates */
    double width[2];        /* at the root and the tip; NaN takes the strands' own */
    bool is_animated;       /* its file changes with the scene's frame */
    bool is_incomplete;     /* its file has parts that may be absent only at this frame */
} kr_source_geometry;

/* The state of one of the scene's objects during an update. */
typedef struct kr_object {
    const kr_entry *entry;
    const kr_object_params *params;
    struct kr_object *source; /* the object that has the geometry: itself, unless an instance */
    kr_transform after;       /* its placement, or with many copies, what comes before each one's */
    bool is_drawn;            /* it is visible, and has geometry at this frame */
    const kr_material *materials; /* NULL until they are assigned */
    bool has_slots;               /* it has a material for each slot of the mesh */

    /* The remaining fields are used only in a source. */
    kr_source_geometry given;           /* as its file or its arrays have it */
    kr_source_geometry grown;           /* the hair of a groom, or the children of guides */
    uint64_t given_version;             /* 0 until it is known */
    uint64_t version;                   /* of the geometry that is drawn */
    bool is_animated;                   /* its file changes with the scene's frame */
    const kr_geometry_summary *summary; /* NULL if nothing needs the object */
    bool is_instanced;                  /* its shape has a space of its own */
    kr_shape *shape;
    kr_transform shape_to_scene;
} kr_object;

/* One update of a world. */
typedef struct kr_loader {
    const kr_description *description;
    kr_world_context context;
    kr_world *world;
    kr_error *error;
    kr_arena scratch;   /* for what the world does not keep */
    kr_object *objects; /* one for each of the description's */
    /* One for each of the description's materials, and then for each kr_default_material. */
    kr_entry *material_entries;
    kr_material *materials;          /* one for each entry; it has no model until it is prepared */
    kr_name_summary unmatched_slots; /* the names of the material slots that were left grey */
} kr_loader;

/* The materials of objects that name none. */
typedef enum kr_default_material {
    KR_DEFAULT_SURFACE,
    KR_DEFAULT_HAIR,
    KR_DEFAULT_MATERIALS
} kr_default_material;

/* The object called `name`, which validation has shown to exist. */
static inline kr_object *kr_loader_object(const kr_loader *loader, const char *name) {
    return &loader->objects[kr_entries_index(&loader->description->objects, name)];
}

/* Where the update finds textures, for `owner` to keep alive. */
static inline kr_texture_cache kr_loader_textures(const kr_loader *loader, kr_arena *owner) {
    return (kr_texture_cache){owner, loader->context.cache,
                              .defers_tiles = loader->context.skips_unused};
}

/* Loads the image of a light's or an object's map. */
static inline kr_status kr_loader_bind(const kr_loader *loader, kr_map *map) {
    kr_texture_cache textures = kr_loader_textures(loader, loader->context.arena);
    return kr_map_bind(map, &textures, loader->error);
}

/* Whether the object draws hair that is grown, and not the strands that it is given. */
static inline bool kr_object_is_grown(const kr_object *source) {
    return source->params->groom.strands > 0;
}

/* The number of times that an object is drawn. */
static inline size_t kr_object_copy_count(const kr_object *object) {
    return object->params->transforms ? object->params->transforms->count : 1;
}

/* What instancing and motion add to the source's transform, for one of an object's copies. */
static inline kr_transform kr_object_placement(const kr_object *object, size_t copy) {
    const kr_transform_list *list = object->params->transforms;
    return list ? kr_transform_then(kr_transform_then(object->after, list->items[copy]),
                                    object->params->transform)
                : object->after;
}

/* The bounds of an object's copies as they are placed, in the scene's coordinates. */
static inline kr_box kr_object_bounds(const kr_object *object) {
    kr_box all = KR_EMPTY_BOX;
    for (size_t i = 0; i < kr_object_copy_count(object); i++) {
        const kr_transform placement = kr_object_placement(object, i);
        const kr_box one = kr_box_transform(&object->source->summary->bounds, &placement);
        kr_box_merge(&all, &one);
    }
    return all;
}

/* The number of an object's materials, once they are assigned. */
static inline size_t kr_object_material_count(const kr_object *object) {
    return object->has_slots ? object->source->summary->material_slots.names.count : 1;
}

/* The traits that any of an object's materials has, once they are assigned. */
static inline unsigned kr_object_traits(const kr_object *object) {
    unsigned traits = 0;
    for (size_t i = 0; i < kr_object_material_count(object); i++)
        traits |= object->materials[i].traits;
    return traits;
}

/* Source geometry (sources.c). */

/* Fills `source->given`, unless it is loaded already. */
kr_status kr_load_given_geometry(kr_loader *loader, kr_object *source);

/* Gives the geometry that is drawn, and loads or grows it if need be. */
kr_status kr_load_drawn_geometry(kr_loader *loader, kr_object *source,
                                 kr_source_geometry **geometry);

/* Frees a source's geometry. It is loaded again if it is needed again. */
void kr_unload_geometry(kr_object *source);

/* Fills the strands and the transform of `source->grown`, in its memory (grooms.c). */
kr_status kr_grow_hair(kr_loader *loader, kr_object *source);

/* Gives the strands of `source->given` the UVs of their scalp (scalp.c). */
kr_status kr_take_root_uvs_from_scalp(kr_loader *loader, kr_object *source);

/* Finds the slot called `name`. The error has no place. */
kr_status kr_find_material_slot(const kr_material_slots *slots, const char *name, size_t *slot,
                                kr_error *error);

/* Sets a source's `given_version` and `is_animated`, unless they are known (summaries.c). */
kr_status kr_find_given_version(kr_loader *loader, kr_object *source);

/* Gives a source its version and its summary, unless it has them (summaries.c). */
kr_status kr_summarize_geometry(kr_loader *loader, kr_object *source);

/* Materials (materials.c). */

/* Lists the scene's materials and the default ones, and prepares none of them. */
kr_status kr_list_materials(kr_loader *loader);

/* Gives the material with this index in the list, and prepares it if need be. */
kr_status kr_prepare_material(kr_loader *loader, size_t index, const kr_material **material);

/* Adds to a prepared material the tables that the integrator needs of it on strands. */
kr_status kr_prepare_material_for_strands(kr_loader *loader, size_t index);

/* Prepares a material of an MTL library, which the mesh in the file `mesh_path` names. */
kr_status kr_prepare_mtl_material(kr_loader *loader, const kr_mtl *mtl, uint64_t library_version,
                                  const char *mesh_path, kr_material *material);

/* Gives an object its materials, unless it has them (material_assignment.c). */
kr_status kr_assign_materials(kr_loader *loader, kr_object *object);

/* Warns of the materials that no object uses, since that is often a misspelt name. Call it once
 * the objects have their materials (material_assignment.c). */
kr_status kr_warn_of_unused_materials(kr_loader *loader);

/* Chooses render space, and which sources are instanced (render_space.c). */
void kr_choose_render_space(const kr_loader *loader);

/* From the scene's coordinates to the space of a source's shape (render_space.c). */
kr_transform kr_scene_to_shape(const kr_world *world, const kr_object *source);

/* The surface of an area light, in the space that `to_space` leads to (shapes.c). */
kr_quadric kr_area_light_quadric(const kr_entry *light, kr_transform to_space);

/* Adds a shape for a sphere or for an area light (shapes.c). */
kr_status kr_add_quadric_shape(kr_loader *loader, kr_quadric quadric, const kr_shape **shape);

/* Gives a source of strands or triangles its shape, unless it has one (shapes.c). */
kr_status kr_make_shape(kr_loader *loader, kr_object *source);

/* Gives a mesh's shape its shells, unless it has them (shapes.c). */
kr_status kr_find_shape_shells(kr_loader *loader, kr_shape *shape);
