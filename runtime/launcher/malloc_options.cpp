// The options of libweft_malloc.so, which is jemalloc without its C++ part.
//
// At its usual size, setting up and freeing jemalloc's cache for a thread costs more than all the rest of a short one.
// An arena takes 100 KiB as soon as a thread uses it, and one for each processor is enough to keep them apart.
extern "C" {
[[gnu::visibility("default")]] const char* malloc_conf = "tcache_nslots_small_max:20,narenas_ratio:1";
}
