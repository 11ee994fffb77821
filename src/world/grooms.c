/* Gathering what an object's hair grows from, and growing it. Hair always grows with +Y up, so in a
 * Z-up scene its surfaces, guides and style are turned first, and the strands are turned back. */
#include "world/loader.h"

/* The least number of points in a strand, if a groom does not say how many it has. */
enum { DEFAULT_POINTS = 16 };

/* The number of points that such a strand gets for each turn of a curl. */
enum { POINTS_PER_CURL = 8 };

/* A curl's default pitch, in its radii. */
#define DEFAULT_CURL_LENGTH 4

/* The growing of one object's hair. */
typedef struct groom_builder {
    kr_loader *loader;
    kr_object *object;
    kr_transform to_y_up; /* from the scene's coordinates */
    kr_groom_sources sources;
    kr_arena scratch; /* owns what `sources` points to */
} groom_builder;

/* Finds an object that the hair depends on, and loads its source's geometry. */
static kr_status load_dependency(const groom_builder *b, const char *name,
                                 const kr_object **object) {
    *object = kr_loader_object(b->loader, name);
    return kr_load_given_geometry(b->loader, (*object)->source);
}

/* From an object's own space to the groom's, which has +Y up and starts at `sources.origin`. */
static kr_transform to_groom_space(const groom_builder *b, const kr_object *object) {
    const kr_object *source = object->source;
    kr_transform own = source->entry->kind == KR_OBJECT_SPHERE ? kr_sphere_transform(source->params)
                                                               : source->params->transform;
    kr_transform from_scene =
        kr_transform_then(b->to_y_up, kr_translation(kr_dscale(b->sources.origin, -1)));
    return kr_transform_then(kr_transform_then(own, object->after), from_scene);
}

/* Makes a transformed copy of a sphere, a quad or a mesh. */
static kr_status copy_surface(groom_builder *b, const kr_object *surface, kr_transform transform,
                              kr_mesh *copy) {
    const kr_object *source = surface->source;
    kr_error *error = b->loader->error;
    KR_TRY(source->entry->kind == KR_OBJECT_SPHERE
               ? kr_mesh_sphere(copy, &b->scratch, error)
               : kr_mesh_copy(&source->given.mesh, &b->scratch, copy, error));
    kr_mesh_transform(copy, &transform);
    return KR_OK;
}

/* Gathers the scalp, if there is one, and then the surfaces to avoid. */
static kr_status gather_surfaces(groom_builder *b, const kr_object *scalp) {
    const kr_name_list *avoid = &b->object->params->avoid;
    kr_mesh *meshes = NULL;
    KR_TRY(KR_ALLOC(&b->scratch, meshes, 1 + avoid->count, b->loader->error));
    b->sources.meshes = meshes;
    if (scalp)
        KR_TRY(copy_surface(b, scalp, to_groom_space(b, scalp), &meshes[b->sources.mesh_count++]));
    for (size_t i = 0; i < avoid->count; i++) {
        const kr_object *surface = NULL;
        KR_TRY(load_dependency(b, avoid->items[i], &surface));
        KR_TRY(
            copy_surface(b, surface, to_groom_space(b, surface), &meshes[b->sources.mesh_count++]));
    }
    return KR_OK;
}

/* The rotation that ends a transform, by Gram-Schmidt. It is exactly the identity for a transform
 * that only scales and translates. */
static kr_transform rotation_of(const kr_transform *t) {
    if (t->x.y == 0 && t->x.z == 0 && t->y.x == 0 && t->y.z == 0)
        return KR_IDENTITY;
    kr_dvec3 x = kr_dnormalize(t->x), z = kr_dnormalize(kr_dcross(x, t->y));
    return (kr_transform){.x = x, .y = kr_dcross(z, x), .z = z};
}

/* Adds a copy of the scalp without its rotation, so that rotating it moves no root. */
static kr_status gather_unrotated_scalp(groom_builder *b, const kr_object *scalp) {
    kr_transform placed = to_groom_space(b, scalp), rotation = rotation_of(&placed);
    b->sources.rotation = rotation;
    if (kr_transform_equal(&rotation, &KR_IDENTITY))
        return KR_OK;
    kr_mesh *mesh = NULL;
    KR_TRY(KR_ALLOC(&b->scratch, mesh, 1, b->loader->error));
    b->sources.unrotated = mesh;
    return copy_surface(b, scalp, kr_transform_then(placed, kr_transform_inverse(&rotation)), mesh);
}

/* Marks the scalp's material slots that the key "faces" names. */
static kr_status choose_faces(groom_builder *b, const kr_object *scalp) {
    const kr_name_list *names = &b->object->params->faces;
    const char *groom = b->object->entry->name;
    const kr_material_slots *slots = &scalp->source->given.mesh.material_slots;
    kr_error *error = b->loader->error;
    if (!names->items)
        return KR_OK;
    if (scalp->source->entry->kind != KR_OBJECT_MESH)
        return kr_fail_in(error, ("objects.%s.faces", groom),
                          "this needs a surface that is a mesh");
    bool *has_hair = NULL;
    KR_TRY(KR_ALLOC(&b->scratch, has_hair, slots->names.count, error));
    b->sources.slot_has_hair = has_hair;
    for (size_t i = 0; i < names->count; i++) {
        size_t slot = 0;
        if (kr_find_material_slot(slots, names->items[i], &slot, error) != KR_OK) {
            kr_error_set_place(error, "objects.%s.faces.%zu", groom, i);
            return KR_ERROR_INPUT;
        }
        has_hair[slot] = true;
    }
    return KR_OK;
}

/* Gathers the guides as polylines, as they would be drawn but for their taper. Guides without a
 * width get hair's, since tessellation drops strands that have none. */
static kr_status gather_guides(groom_builder *b, const kr_object *guides) {
    const kr_object_params *params = guides->source->params;
    const kr_strands *given = &guides->source->given.strands;
    bool has_widths = given->has_widths || kr_is_set(params->width[0]);
    double hair_width = KR_HAIR_WIDTH_METERS / b->loader->description->meters_per_unit;
    const kr_tessellation settings = {.transform = to_groom_space(b, guides),
                                      .basis = params->basis < 0 ? given->basis
                                                                 : (kr_basis)params->basis,
                                      .width = {has_widths ? params->width[0] : hair_width,
                                                has_widths ? params->width[1] : hair_width},
                                      .tolerance = 1,
                                      .progress = b->loader->context.progress};
    kr_strands *polylines = NULL;
    KR_TRY(KR_ALLOC(&b->scratch, polylines, 1, b->loader->error));
    KR_TRY(kr_strands_to_polylines(given, &settings, &b->scratch, polylines, b->loader->error));
    polylines->has_widths = has_widths;
    b->sources.guides = polylines;
    return KR_OK;
}

/* As many points as the guides have, and enough for the curl. `guides` may be NULL. */
static int64_t default_points(const groom_builder *b, const kr_groom_style *style,
                              const kr_object *guides) {
    double points = DEFAULT_POINTS, length = style->length;
    if (guides) {
        const kr_strands *given = &guides->source->given.strands;
        points = fmax(points, (double)given->point_count / (double)given->count /
                                  (given->basis == KR_BASIS_BEZIER ? 3 : 1));
        length = kr_strands_statistics(b->sources.guides).length;
    }
    double pitch = kr_is_set(style->curl_length) ? style->curl_length
                                                 : DEFAULT_CURL_LENGTH * style->curl_radius;
    if (style->curl_radius > 0)
        points = fmax(points, POINTS_PER_CURL * length / pitch);
    return (int64_t)fmin(ceil(points), KR_MAX_GROOM_POINTS);
}

/* Loads the texture under `key`, if there is one, and checks that there are UVs to read it at. */
static kr_status load_map(const groom_builder *b, const char *key, kr_map *map) {
    const kr_groom_sources *sources = &b->sources;
    if (!map)
        return KR_OK;
    bool has_uvs = sources->has_scalp ? sources->meshes->uv_indices != NULL
                                      : sources->guides && sources->guides->root_uvs;
    if (!has_uvs)
        return kr_fail_in(b->loader->error, ("objects.%s.%s", b->object->entry->name, key),
                          "a texture needs UVs, and the %s none",
                          sources->has_scalp ? "surface has" : "guides have");
    return kr_loader_bind(b->loader, map);
}

/* Turns the style's points, directions and regions so that +Y is up. */
static kr_status turn_style(groom_builder *b, kr_groom_style *style) {
    kr_dvec3 *vectors[] = {&style->hairline_point, &style->hairline_normal, &style->comb,
                           &style->parting, &style->bend};
    for (size_t i = 0; i < KR_COUNT(vectors); i++)
        *vectors[i] = kr_transform_vector(&b->to_y_up, *vectors[i]);
    const kr_region *given = style->regions.items;
    KR_TRY(KR_ALLOC(&b->scratch, style->regions.items, style->regions.count, b->loader->error));
    for (size_t i = 0; i < style->regions.count; i++)
        style->regions.items[i] =
            (kr_region){kr_transform_then(kr_transform_inverse(&b->to_y_up), given[i].to_unit_ball),
                        given[i].bald};
    return KR_OK;
}

/* Whether the scalp or the guides have nothing at this frame, so that no hair grows. */
static bool has_nothing_to_grow_from(const kr_object *scalp, const kr_object *guides) {
    return (scalp && scalp->source->entry->kind == KR_OBJECT_MESH &&
            scalp->source->given.mesh.triangle_count == 0) ||
           (guides && guides->source->given.strands.count == 0);
}

/* Strands with children have no scalp, and are their own guides. */
static kr_status grow(groom_builder *b) {
    const kr_object_params *params = b->object->params;
    kr_source_geometry *grown = &b->object->grown;
    const kr_object *scalp = NULL, *guides = params->surface ? NULL : b->object;
    if (params->surface)
        KR_TRY(load_dependency(b, params->surface, &scalp));
    if (params->guides)
        KR_TRY(load_dependency(b, params->guides, &guides));
    const kr_object *base = scalp ? scalp : b->object;
    kr_transform placed = kr_transform_then(base->after, b->to_y_up);
    b->sources.origin = kr_transform_point(&placed, kr_box_center(&base->source->given.bounds));
    b->sources.has_scalp = scalp;
    KR_TRY(gather_surfaces(b, scalp));
    if (scalp) {
        KR_TRY(gather_unrotated_scalp(b, scalp));
        KR_TRY(choose_faces(b, scalp));
    }
    if (has_nothing_to_grow_from(scalp, guides))
        return KR_OK;
    b->sources.allows_no_strands =
        base->source->given.is_incomplete || (guides && guides->source->given.is_incomplete);
    if (guides)
        KR_TRY(gather_guides(b, guides));

    kr_groom_style style = params->groom;
    KR_TRY(load_map(b, "density", style.density.map));
    KR_TRY(load_map(b, "length_map", style.length_map.map));
    KR_TRY(turn_style(b, &style));
    if (style.points < 0)
        style.points = default_points(b, &style, guides);
    /* Children grow among guides that have been given the object's transform already. */
    grown->transform = kr_transform_then(kr_transform_inverse(&b->to_y_up),
                                         scalp ? params->transform : KR_IDENTITY);
    return kr_groom_grow(&style, &b->sources, b->loader->context.options->threads,
                         &grown->memory->arena, &grown->strands, b->loader->error);
}

kr_status kr_grow_hair(kr_loader *loader, kr_object *source) {
    groom_builder builder = {loader, source,
                             .to_y_up = kr_to_y_up((kr_up_axis)loader->description->up_axis),
                             .sources.progress = loader->context.progress};
    kr_status status = grow(&builder);
    kr_arena_free(&builder.scratch);
    return status;
}
