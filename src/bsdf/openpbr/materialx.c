/* Each input is followed through the node graph and written as the JSON that a scene would have for
 * it, which the material's own table then reads. */
#include "bsdf/openpbr/materialx.h"

#include "base/file.h"
#include "bsdf/openpbr/materialx_graph.h"

#include <libxml/parser.h>
#include <string.h>

enum { MAX_BYTES = 64 << 20 };

/* A name may be that of a surfacematerial, or of the shader itself. */
static const xmlNode *shader_of(const kr_mtlx *file, const xmlNode *node, const char *wanted) {
    if (wanted && strcmp(kr_mtlx_attribute(node, "name"), wanted) != 0)
        return NULL;
    if (wanted && kr_mtlx_is(node, "surfacematerial"))
        node = kr_mtlx_child(file->root,
                             kr_mtlx_attribute(kr_mtlx_child(node, "surfaceshader"), "nodename"));
    return kr_mtlx_is(node, "open_pbr_surface") ? node : NULL;
}

static kr_status fail_without_shader(const kr_mtlx *file, const char *wanted) {
    kr_suggestion suggestion = {.typed = wanted ? wanted : ""};
    for (const xmlNode *node = file->root->children; node; node = node->next) {
        const char *name = kr_mtlx_attribute(node, "name");
        if (shader_of(file, node, name))
            kr_suggestion_offer(&suggestion, name);
        else if (strcmp(kr_mtlx_attribute(node, "type"), "surfaceshader") == 0 && !wanted)
            return kr_mtlx_refuse(file, node, "the shader must be an open_pbr_surface");
    }
    if (!wanted)
        return kr_fail(file->error, file->path, "there is no open_pbr_surface in this file");
    return kr_fail(file->error, file->path, "no open_pbr_surface is named \"%s\"%s", wanted,
                   kr_suggestion_advice(&suggestion));
}

static kr_status find_shader(const kr_mtlx *file, const char *wanted, const xmlNode **shader) {
    *shader = NULL;
    for (const xmlNode *node = file->root->children; node; node = node->next) {
        const xmlNode *found = shader_of(file, node, wanted);
        if (found && *shader && found != *shader)
            return kr_fail_line(
                file->error, file->path, kr_mtlx_line(found),
                "there are several materials; choose one with \"name\", such as \"%s\"",
                kr_mtlx_attribute(found, "name"));
        *shader = found ? found : *shader;
    }
    return *shader ? KR_OK : fail_without_shader(file, wanted);
}

static void warn_of_other_shaders(const kr_reader *reader, const kr_mtlx *file,
                                  const xmlNode *shader) {
    for (const xmlNode *node = file->root->children; node; node = node->next) {
        if (!kr_mtlx_is(node, "surfacematerial") ||
            shader_of(file, node, kr_mtlx_attribute(node, "name")) != shader)
            continue;
        for (const xmlNode *input = node->children; input; input = input->next) {
            const char *role = kr_mtlx_attribute(input, "name"),
                       *source = kr_mtlx_attribute(input, "nodename");
            if (source[0] && strcmp(role, "surfaceshader") != 0)
                kr_warn(reader->options, "%s:%d: the %s \"%s\" is left out", file->path,
                        kr_mtlx_line(input), role, source);
        }
    }
}

static kr_status find_param(const kr_mtlx *file, const xmlNode *input, const kr_param **param) {
    kr_suggestion suggestion = {.typed = kr_mtlx_attribute(input, "name")};
    for (size_t i = 0; (*param = kr_table_param(&kr_openpbr_inputs_table, i)); i++) {
        if (strcmp((*param)->name, suggestion.typed) == 0)
            return KR_OK;
        kr_suggestion_offer(&suggestion, (*param)->name);
    }
    return kr_fail_line(file->error, file->path, kr_mtlx_line(input),
                        "OpenPBR 1.1.1 has no input \"%s\"%s", suggestion.typed,
                        kr_suggestion_advice(&suggestion));
}

static kr_status read_input(const kr_reader *scene, const kr_mtlx *file, const xmlNode *input,
                            const kr_param *param, char *keys) {
    kr_builder json = kr_builder_start();
    kr_status status = kr_mtlx_input_to_json(file, input, param, &json);
    if (status == KR_OK && json.failed)
        status = kr_fail_memory(file->error);
    if (status == KR_OK && json.root->child) {
        kr_json_forget_positions(json.root);
        const kr_document document = {
            .path = file->path, .root = json.root, .files = scene->document->files};
        const kr_reader reader = {&document, scene->arena, scene->error, scene->options};
        status = param->type->read(&reader, param, json.root->child, keys + param->offset);
        if (status != KR_OK)
            file->error->line = kr_mtlx_line(input);
    }
    cJSON_Delete(json.root);
    return status;
}

static kr_status read_document(const kr_reader *reader, const cJSON *node, const kr_mtlx *file,
                               kr_openpbr_keys *keys) {
    if (!kr_mtlx_is(file->root, "materialx"))
        return kr_fail(file->error, file->path,
                       "this is not MaterialX: its root is not <materialx>");
    const xmlNode *shader = NULL;
    KR_TRY(find_shader(file, keys->name, &shader));
    warn_of_other_shaders(reader, file, shader);
    for (const xmlNode *input = shader->children; input; input = input->next) {
        const kr_param *param = NULL;
        if (!kr_mtlx_is(input, "input"))
            continue;
        KR_TRY(find_param(file, input, &param));
        if (kr_mtlx_child(shader, param->name) != input)
            return kr_mtlx_refuse(file, input, "it is given twice");
        if (!kr_json_get(node, param->name))
            KR_TRY(read_input(reader, file, input, param, (char *)keys));
    }
    return KR_OK;
}

/* Entities are not expanded, and nothing is fetched. */
static kr_status parse(const kr_reader *reader, const cJSON *node, kr_bytes bytes,
                       kr_openpbr_keys *keys) {
    xmlParserCtxt *parser = xmlNewParserCtxt();
    if (!parser)
        return kr_fail_memory(reader->error);
    xmlDoc *xml = xmlCtxtReadMemory(parser, bytes.data, (int)bytes.size, NULL, NULL,
                                    XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                        XML_PARSE_BIG_LINES);
    const xmlError *fault = xmlCtxtGetLastError(parser);
    const char *cause = fault && fault->message ? fault->message : "the file is empty";
    kr_status status = KR_ERROR_INPUT;
    if (xml)
        status = read_document(
            reader, node, &(kr_mtlx){keys->file, xmlDocGetRootElement(xml), reader->error}, keys);
    else if (memmem(bytes.data, bytes.size, "<UDIM>",
                    strlen("<UDIM>"))) /* as MaterialX writes it */
        kr_error_set(reader->error, keys->file, 0, "UDIM tiles are not supported");
    else
        kr_error_set(reader->error, keys->file, fault ? fault->line : 0, "bad XML: %.*s",
                     (int)strcspn(cause, "\n"), cause);
    xmlFreeDoc(xml);
    xmlFreeParserCtxt(parser);
    return status;
}

kr_status kr_materialx_read(const kr_reader *reader, const cJSON *node, kr_openpbr_keys *keys) {
    kr_bytes bytes;
    KR_TRY(kr_file_read(keys->file, MAX_BYTES, reader->arena, &bytes, reader->error));
    kr_status status = parse(reader, node, bytes, keys);
    kr_arena_release(reader->arena, bytes.data);
    return status;
}
