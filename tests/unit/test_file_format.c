/* Files in formats that keratin does not read are refused by name. */
#include "base/file_format.h"
#include "geometry/formats/geometry_file.h"
#include "support/support.h"

SUITE(file_format);

static kr_status offer(const char *path, const char *contents, unsigned reads) {
    write_text(path, contents);
    return kr_file_refuse_foreign(path, reads, &error);
}

static kr_status read_geometry(const char *path, unsigned wants) {
    const kr_geometry_request request = {path, wants, KR_WHOLE_FILE, .arena = &arena,
                                         .error = &error};
    kr_geometry_file file;
    return kr_geometry_file_read(&request, &file);
}

Test(file_format, a_format_is_named_from_its_extension_in_any_case) {
    const char *cases[][2] = {
        {"a.FBX", "an FBX file"}, {"a.dae", "a Collada file"},  {"a.stl", "an STL file"},
        {"a.mb", "a Maya scene"}, {"a.max", "a 3ds Max scene"}, {"a.xgen", "an XGen file"},
        {"a.hipnc", "a Houdini"}, {"a.bgeo.sc", "a Houdini"},   {"a.pbrt", "a pbrt scene"},
        {"a.tga", "an image"},    {"a.mtl", "an MTL material"}, {"a.sbsar", "a Substance"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_refusal(offer(cases[i][0], "1234", KR_READS_SCENE), text("this is %s", cases[i][1]));
}

Test(file_format, a_format_is_named_from_its_first_bytes_whatever_its_extension) {
    const char *cases[][2] = {
        {"Kaydara FBX Binary  ", "an FBX file"},
        {"; FBX 7.4.0 project file\n", "an FBX file"},
        {"glTF\x02", "a binary glTF"},
        {"{\"accessors\": [{\"bufferView\": 0}]}", "a glTF file"},
        {"\xef\xbb\xbf#usda 1.0\r\n", "a USD file"},
        {"PXR-USDC", "a USD file"},
        {"ply\r\nformat ascii 1.0\r\n", "a PLY file"},
        {"solid a\n facet normal 0 0 1\n", "an STL file"},
        {"BLENDER-v300", "a Blender file"},
        {"//Maya ASCII 2024 scene\n", "a Maya scene"},
        {"<?xml version=\"1.0\"?>\n<COLLADA>", "a Collada file"},
        {"\n<scene version=\"3.0.0\">", "a Mitsuba XML scene"},
        {"PK\x03\x04", "a zip archive"},
        {"\x89PNG\r\n", "a PNG image"},
        {"<!DOCTYPE html>\n<html>", "a web page"},
        {"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const char *expected = text("this is %s", cases[i][1]);
        expect_refusal(offer("a.json", cases[i][0], KR_READS_SCENE), expected);
        const char *names[] = {"a.obj", "a.abc", "a.hair", "a.tfx", "a.data", "a.txt", "a"};
        for (size_t n = 0; n < KR_COUNT(names); n++) {
            write_text(names[n], cases[i][0]);
            expect_refusal(read_geometry(names[n], KR_WANT_STRANDS), expected);
        }
    }
}

Test(file_format, a_container_yields_to_the_extension_of_a_model) {
    expect_refusal(offer("a.usdz", "PK\x03\x04", KR_READS_MESH), "a USDZ package");
    expect_refusal(offer("a.blend", "\x28\xb5\x2f\xfd", KR_READS_SCENE), "a Blender file");
    expect_refusal(offer("a.gltf", "{\"asset\": {}}", KR_READS_MESH), "key \"import\"");
    expect_refusal(offer("a.obj.gz", "\x1f\x8b\x08", KR_READS_SCENE), "unpack it first");
}

Test(file_format, the_advice_suits_the_place_where_the_file_was_given) {
    write_text("a.fbx", "1234");
    expect_refusal(read_geometry("a.fbx", KR_WANT_MESH),
                   "a.fbx: this is an FBX file, but a mesh is read only from OBJ (.obj), Alembic "
                   "(.abc) or PLY (.ply); export it as OBJ or Alembic");
    expect_refusal(read_geometry("a.fbx", KR_WANT_STRANDS), "export the hair as Alembic curves");
    expect_refusal(offer("a.blend", "1234", KR_READS_MATERIALX),
                   "export the material as MaterialX");
    expect_refusal(offer("a.fbx", "1234", KR_READS_IMAGE), "an image is needed here");
    expect_refusal(offer("a.bin", "Ogawa", KR_READS_SCENE), "its name must end in .abc");
}

Test(file_format, readable_and_unknown_files_are_left_to_their_readers) {
    assert_ok(offer("shot", "{\"objects\": {\"asset\": {}}}", KR_READS_SCENE));
    assert_ok(offer("shot.json", "// from a PLY file\n{}", KR_READS_SCENE));
    assert_ok(offer("a.mtlx", "<?xml version=\"1.0\"?><materialx>", KR_READS_MATERIALX));
    assert_ok(offer("a.xml", "<materialx><broken", KR_READS_MATERIALX));
    assert_ok(offer("a.unheard", "", KR_READS_SCENE));
    assert_ok(kr_file_refuse_foreign("missing.fbx", KR_READS_SCENE, &error));
    write_bytes("a.data", "{\0\0\0", 4); /* a count of 123 strands */
    expect_refusal(read_geometry("a.data", KR_WANT_STRANDS), "truncated");
    write_text("a.obj", "v 0 0\n");
    expect_refusal(read_geometry("a.obj", KR_WANT_MESH), "needs 3 numbers");
}

Test(file_format, info_and_convert_name_a_foreign_format) {
    write_text("a.usda", "#usda 1.0\n");
    write_text("a.fbx", "1234");
    char *description = NULL;
    expect_refusal(kr_file_info("a.fbx", false, NULL, &description, &error), "this is an FBX file");
    expect_refusal(kr_groom_convert("a.usda", NULL, NULL, "a.hair", NULL, &error),
                   "this is a USD file");
}
