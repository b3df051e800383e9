// The -XX flags. They are written while the VM starts and only read afterwards.
#pragma once

#include <cstddef>
#include <cstdint>

// FLAG(type, name, default, description, more members of FlagInfo...). A size or count of 0 is chosen at start-up from
// the machine. After a change, write docs/flags.md again with -XX:+PrintFlagReference.
#define WEFT_FLAGS(FLAG)                                                                                               \
  FLAG(int64_t, ActiveProcessorCount, -1, "Processors to assume, in place of the machine's or the cgroup's",           \
       .most = 8192)                                                                                                   \
  FLAG(bool, UseContainerSupport, true, "Respect the cgroup's limits on memory and processors")                        \
  FLAG(size_t, MaxRAM, 0, "Memory to assume, in place of the machine's or the cgroup's")                               \
  FLAG(double, MaxRAMPercentage, 25, "Largest heap as a share of memory, unless -Xmx is given", .most = 100)           \
  FLAG(double, MinRAMPercentage, 50, "Takes the place of MaxRAMPercentage where it gives under 126 MiB", .most = 100)  \
  FLAG(double, InitialRAMPercentage, 1.5625, "First heap as a share of memory, unless -Xms is given", .most = 100)     \
  FLAG(bool, MaxFDLimit, true, "Raise the limit on open files as far as is allowed")                                   \
  FLAG(int64_t, TieredStopAtLevel, 4, "0 interprets; 1 to 3 use only the quick pipeline; 4 uses both", .most = 4)      \
  FLAG(bool, TieredCompilation, true, "Compile with the quick pipeline first; if off, only with the full one")         \
  FLAG(bool, IgnoreUnrecognizedVMOptions, false, "Skip unknown options in silence")                                    \
  FLAG(bool, UnlockExperimentalVMOptions, false, "Allow the experimental options that follow")                         \
  FLAG(bool, PrintWarnings, true, "Print the VM's warnings")                                                           \
  FLAG(bool, PrintFlagsFinal, false, "List every flag with its value and origin at start-up")                          \
  FLAG(bool, PrintFlagsInitial, false, "List every flag with its default, and exit")                                   \
  FLAG(bool, PrintFlagReference, false, "Print the reference page of flags, and exit")                                 \
  FLAG(bool, PrintVMOptions, false, "List the -XX options as they were given")                                         \
  FLAG(bool, PrintCommandLineFlags, false, "List the flags that differ from their defaults at start-up")               \
  FLAG(size_t, MaxHeapSize, 0, "Largest heap, as -Xmx")                                                                \
  FLAG(size_t, InitialHeapSize, 0, "Heap to start with, as -Xms")                                                      \
  FLAG(size_t, MinHeapSize, 0, "The heap starts with at least this much, and keeps it; -Xms sets it too")              \
  FLAG(bool, AlwaysPreTouch, false, "Have the kernel supply the whole first heap at start-up, and keep it")            \
  FLAG(size_t, NewSize, 0, "Smallest young generation; -Xmn sets both bounds")                                         \
  FLAG(size_t, MaxNewSize, 0, "Largest young generation")                                                              \
  FLAG(int64_t, ParallelGCThreads, 0, "Threads that work in a collection pause", .most = 1024)                         \
  FLAG(int64_t, MaxTenuringThreshold, 15, "Young collections an object survives at most before promotion", .most = 16) \
  FLAG(int64_t, ConcGCThreads, 0, "Threads that mark beside the program", .most = 1024)                                \
  FLAG(size_t, MaxGCPauseMillis, 0, "Pause to aim for; by default 3, and none for the throughput collectors")          \
  FLAG(size_t, GCTimeRatio, 12, "The heap grows while collection takes more than 1 / (1 + this) of the time")          \
  FLAG(int64_t, InitiatingHeapOccupancyPercent, -1, "Old data that starts a marking cycle; by default predicted",      \
       .most = 100)                                                                                                    \
  FLAG(size_t, G1HeapRegionSize, 0, "Size of a region, a power of two from 256 KiB to 512 MiB")                        \
  FLAG(size_t, G1PeriodicGCInterval, 5000,                                                                             \
       "Milliseconds without a pause before idle memory is given back; 0 is never")                                    \
  FLAG(bool, UseG1GC, false, "Use the default collector, which has short pauses")                                      \
  FLAG(bool, UseZGC, false, "Use the colored-pointer collector, which moves objects beside the program")               \
  FLAG(bool, UseShenandoahGC, false, "Stands for UseZGC, with a warning")                                              \
  FLAG(bool, UseEpsilonGC, false, "Stands for UseSerialGC, with a warning", .use = FlagUse::kExperimental)             \
  FLAG(size_t, SoftMaxHeapSize, 0, "With UseZGC, the heap to stay within for as long as that holds nobody up")         \
  FLAG(double, ZCollectionInterval, 0, "With UseZGC, the most seconds between major collections; 0 is no limit")       \
  FLAG(bool, ZUncommit, true, "With UseZGC, give idle memory back")                                                    \
  FLAG(size_t, ZUncommitDelay, 5, "With UseZGC, seconds with little allocation before idle memory is given back")      \
  FLAG(bool, UseParallelGC, false, "Collect for throughput, with no concurrent work")                                  \
  FLAG(bool, UseSerialGC, false, "Collect for throughput on one thread, with no concurrent work")                      \
  FLAG(bool, ExplicitGCInvokesConcurrent, false, "System.gc() runs a concurrent cycle in place of a full pause")       \
  FLAG(bool, VerifyMarking, false, "Check each concurrent marking and its remembered sets in a pause")                 \
  FLAG(bool, StressConcurrentCycles, false, "Run marking cycles back to back, and evacuate every old region")          \
  FLAG(bool, DisableExplicitGC, false, "Ignore System.gc()")                                                           \
  FLAG(bool, VerifyBeforeGC, false, "Check the heap before each collection")                                           \
  FLAG(bool, VerifyAfterGC, false, "Check the heap after each collection")                                             \
  FLAG(int64_t, StressMoveInterval, 0, "Move every object at each Nth allocation; 0 is off")                           \
  FLAG(bool, StressMoveAtNewCallers, false, "Move every object at the first allocation from each C++ stack")           \
  FLAG(bool, PrintGC, false, "Log each collection, as -Xlog:gc")                                                       \
  FLAG(bool, PrintGCDetails, false, "Log each collection in detail, as -Xlog:gc*")                                     \
  FLAG(const char*, RecordPauses, nullptr, "File for all that holds threads up, which `weft pauses` reads")            \
  FLAG(bool, ExitOnOutOfMemoryError, false, "Exit with status 3 when the heap or metaspace runs out")                  \
  FLAG(bool, CrashOnOutOfMemoryError, false, "End with a crash report when the heap or metaspace runs out")            \
  FLAG(const char*, OnOutOfMemoryError, nullptr,                                                                       \
       "Shell commands for the first OutOfMemoryError; %p is the process id", .use = FlagUse::kCumulative)             \
  FLAG(const char*, OnError, nullptr, "Shell commands to run after a crash report; %p is the process id",              \
       .use = FlagUse::kCumulative)                                                                                    \
  FLAG(const char*, ErrorFile, nullptr, "File for a copy of a crash report; %p is the process id")                     \
  FLAG(bool, ErrorFileToStdout, false, "Print a crash report to standard output, not standard error")                  \
  FLAG(bool, CreateCoredumpOnCrash, true, "Die of SIGABRT after a crash report; if off, exit with status 1")           \
  FLAG(bool, HeapDumpOnOutOfMemoryError, false, "Write an HPROF file at the first OutOfMemoryError",                   \
       .use = FlagUse::kManageable)                                                                                    \
  FLAG(const char*, HeapDumpPath, nullptr, "The heap dump's file or folder; %p is the process id",                     \
       .use = FlagUse::kManageable)                                                                                    \
  FLAG(size_t, HeapDumpGzipLevel, 0, "Compress the heap dump", .most = 9, .use = FlagUse::kManageable)                 \
  FLAG(bool, UsePerfData, true, "Publish counters for jps and jstat")                                                  \
  FLAG(bool, PerfDisableSharedMem, false, "The same as -XX:-UsePerfData")                                              \
  FLAG(bool, DisableAttachMechanism, false, "Do not let jcmd and the other tools attach")                              \
  FLAG(bool, StartAttachListener, false, "Listen for jcmd and the other tools from the start, not from their signal")  \
  FLAG(bool, PrintConcurrentLocks, false, "On SIGQUIT, also list the java.util.concurrent locks held",                 \
       .use = FlagUse::kManageable)                                                                                    \
  FLAG(bool, PrintClassHistogram, false, "On SIGQUIT, also count the objects of each class",                           \
       .use = FlagUse::kManageable)                                                                                    \
  FLAG(size_t, MaxMetaspaceSize, 0, "Limit on class metadata")                                                         \
  FLAG(size_t, MaxDirectMemorySize, 0, "Limit on direct buffers")                                                      \
  FLAG(size_t, ThreadStackSize, 1024, "Java stack of a thread in KiB, as -Xss", .most = 1 << 20)                       \
  FLAG(int64_t, ThreadPriorityPolicy, 0, "1 gives each Java priority a nice value; raising one takes privilege")       \
  FLAG(bool, UseBiasedLocking, true, "Let the one thread that uses a lock take it with no atomic instruction")         \
  FLAG(bool, UseSpinning, true, "Spin before sleeping on a lock or a permit, where that has paid")                     \
  FLAG(bool, UseSharedSpaces, true, "Start from the snapshot if it can be used; see -Xshare")                          \
  FLAG(bool, RequireSharedSpaces, false, "Fail to start if the snapshot is missing or stale; -Xshare:on")              \
  FLAG(bool, DumpSharedSpaces, false, "Make the snapshot and exit; -Xshare:dump")                                      \
  FLAG(bool, BytecodeVerificationLocal, false, "Verify the boot loader's classes")                                     \
  FLAG(bool, BytecodeVerificationRemote, true, "Verify the classes of other loaders")                                  \
  FLAG(bool, RestrictContended, true, "Pad for @Contended only in the classes of the JDK")                             \
  FLAG(bool, ShowCodeDetailsInExceptionMessages, true, "Say what was null in a NullPointerException",                  \
       .use = FlagUse::kManageable)                                                                                    \
  FLAG(int64_t, MaxJavaStackTraceDepth, 1024, "Frames recorded in an exception; 0 is all", .most = INT32_MAX / 2)      \
  FLAG(bool, StackTraceInThrowable, true, "Record a stack trace in each exception")                                    \
  FLAG(bool, OmitStackTraceInFastThrow, false, "Compiled code never leaves out a stack trace", .use = FlagUse::kFixed) \
  FLAG(int64_t, AutoBoxCacheMax, 127, "Largest value for which Integer.valueOf has a shared object",                   \
       .most = INT32_MAX)                                                                                              \
  FLAG(bool, UseCompressedOops, true, "References take 4 bytes, but for the 8 of UseZGC", .use = FlagUse::kFixed)      \
  FLAG(bool, UseCompressedClassPointers, true, "A header names its class in 4 bytes", .use = FlagUse::kFixed)          \
  FLAG(bool, UseCompactObjectHeaders, true, "A header takes 8 bytes", .use = FlagUse::kFixed)                          \
  FLAG(int64_t, ObjectAlignmentInBytes, 8, "An object's size is a multiple of this", .use = FlagUse::kFixed)           \
  FLAG(bool, CompactStrings, true, "A Latin-1 string takes a byte for each character", .use = FlagUse::kFixed)         \
  FLAG(int64_t, ReplaySeed, -1, "Repeat the execution that `weft explore` ran with this seed")                         \
  FLAG(const char*, ReplaySchedule, nullptr, "Repeat the execution that `weft explore` shrank a failure to")           \
  FLAG(int64_t, ReplayStepLimit, 20'000'000, "Steps after which a replayed execution counts as a livelock")            \
  FLAG(bool, PrintSchedule, false, "List the steps of a replayed execution when it ends")                              \
  FLAG(int64_t, ExploreChannel, -1, "Descriptor of the socket on which `weft explore` asks for runs")                  \
  FLAG(bool, ReduceSignalUsage, false, "Leave SIGINT, SIGTERM, SIGHUP and SIGQUIT alone, as -Xrs")                     \
  FLAG(bool, ObserveActions, false, "Let a tool see or control what Java threads do; interprets")                      \
  FLAG(bool, DetectRaces, false, "Report data races, and exit with status 66 in place of 0 if there were any")         \
  FLAG(const char*, RaceSuppressions, nullptr, "File that names the races to leave out")                               \
  FLAG(const char*, RaceReportFile, nullptr, "File for the races, a line of JSON each; %p is the process id")          \
  FLAG(bool, UseCompiler, true, "Compile hot methods; -Xint turns this off")                                           \
  FLAG(bool, BackgroundCompilation, true, "Keep interpreting while a method compiles; -Xbatch turns this off")         \
  FLAG(int64_t, CompileThreshold, 500, "Calls that make a method hot", .most = INT32_MAX / 2)                          \
  FLAG(int64_t, FullCompileFactor, 100, "Quick code is compiled again after this many times CompileThreshold runs")    \
  FLAG(const char*, CompileOnly, nullptr, "Compile only methods whose Class::name matches; * is any text")             \
  FLAG(bool, EliminateAllocations, true, "Keep the fields of objects that do not escape in registers")                 \
  FLAG(int64_t, CIStart, 0, "Skip the compilations numbered below this, to bisect")                                    \
  FLAG(int64_t, CIStop, INT32_MAX, "Skip the compilations numbered from this on, to bisect")                           \
  FLAG(int64_t, MaxInlineSize, 35, "Bytecodes in a method that is inlined wherever it has run")                        \
  FLAG(int64_t, FreqInlineSize, 200, "Bytecodes in a method that is inlined at a hot site")                            \
  FLAG(size_t, InlineSmallCode, 2000, "Bytes of compiled code beyond which a method is no longer inlined")             \
  FLAG(int64_t, InlineNodeBudget, 1000, "Nodes in a graph beyond which only hot sites are inlined")                    \
  FLAG(int64_t, StressDeoptimizeInterval, 0, "Deoptimise a thread at each Nth block or call it runs; 0 is off")        \
  FLAG(int64_t, DeoptimizeAtGuards, 0, "Fail every guard when first passed, and then each Nth time; 0 is off")         \
  FLAG(bool, PrintIR, false, "Print the graph of each compilation, before and after the passes")                       \
  FLAG(const char*, PrintIRAfter, nullptr, "Print graphs after these passes, given with commas; * is any text")        \
  FLAG(const char*, DisablePasses, nullptr, "Leave out these passes, given with commas; * is any text")                \
  FLAG(bool, PrintAssembly, false, "Print the machine code of each compilation")                                       \
  FLAG(bool, ImplicitNullChecks, true, "Let an access fault in place of testing for null before it")                   \
  FLAG(size_t, ReservedCodeCacheSize, 240 << 20, "Limit on compiled code", .least = 1 << 20, .most = 2L << 30)         \
  FLAG(bool, DumpPerfMap, false, "Name compiled code for perf in /tmp/perf-<pid>.map")                                 \
  FLAG(bool, DumpPerfMapAtExit, false, "The same as DumpPerfMap")                                                      \
  FLAG(bool, UseCpuExtensions, true, "Compile for all that the processor has, not only for SSE2")                      \
  FLAG(bool, UseLibraryRoutines, true, "Run the VM's own routines in place of some methods of the library")            \
  FLAG(bool, UseAVX512, true, "Let the library routines use AVX-512, where the processor has it")                      \
  FLAG(bool, UseSHA, true, "Let the library routines use the processor's SHA instructions")                            \
  FLAG(bool, PrintCompilation, false, "Log each compilation and deoptimisation")

namespace weft {

struct Flags {
#define WEFT_DECLARE_FLAG(type, name, initial, ...) type name = initial;
  WEFT_FLAGS(WEFT_DECLARE_FLAG)
#undef WEFT_DECLARE_FLAG
};

inline constinit Flags flags;

}  // namespace weft
