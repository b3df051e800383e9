/** What the tools should call the parts of a heap. */
record CollectorNames(String flag, String heap, String oldPool, String youngPauses, String wholeHeap,
        String wholeHeapPauses, String wholeHeapColumn) {
    static CollectorNames of(String collector) {
        return collector.equals("z") ? new CollectorNames("-XX:+UseZGC", "ZHeap", "ZGC Old Generation",
                                               "ZGC Minor Pauses", "ZGC Major Cycles", "ZGC Major Pauses", "CGC")
                                     : new CollectorNames("-XX:+UseG1GC", "garbage-first heap", "G1 Old Gen",
                                               "G1 Young Generation", "G1 Old Generation", "G1 Old Generation", "FGC");
    }
}
