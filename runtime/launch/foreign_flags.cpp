#include "runtime/launch/foreign_flags.h"

namespace weft {

std::span<const ForeignFlag> foreign_flags() {
  using enum ForeignFlag::Value;
  using enum ForeignFlag::Fate;
  constexpr bool kExperimental = true;
  static constexpr ForeignFlag kFlags[] = {
      {"UseG1GC", kBoolean, kCollector},
      {"UseZGC", kBoolean, kCollector},
      {"UseSerialGC", kBoolean, kCollector},
      {"UseParallelGC", kBoolean, kCollector},
      {"UseShenandoahGC", kBoolean, kCollector},
      {"UseEpsilonGC", kBoolean, kCollector, kExperimental},

      {"AlwaysPreTouch", kBoolean, kHint},
      {"AutoCreateSharedArchive", kBoolean, kHint},
      {"C1ProfileCalls", kBoolean, kHint},  // Accepting it tells jcstress that there is a quick pipeline.
      {"ClassUnloading", kBoolean, kHint},
      {"DebugNonSafepoints", kBoolean, kHint},
      {"DoEscapeAnalysis", kBoolean, kHint},
      {"EnableDynamicAgentLoading", kBoolean, kHint},
      {"OmitStackTraceInFastThrow", kBoolean, kHint},
      {"OptimizeStringConcat", kBoolean, kHint},
      {"ParallelRefProcEnabled", kBoolean, kHint},
      {"SegmentedCodeCache", kBoolean, kHint},
      {"TrustFinalNonStaticFields", kBoolean, kHint, kExperimental},
      {"UnlockDiagnosticVMOptions", kBoolean, kHint},
      {"UseCompactObjectHeaders", kBoolean, kHint},
      {"UseCompressedClassPointers", kBoolean, kHint},
      {"UseCompressedOops", kBoolean, kHint},
      {"UseGCOverheadLimit", kBoolean, kHint},
      {"UseLargePages", kBoolean, kHint},
      {"UseLoopPredicate", kBoolean, kHint},  // Accepting it tells jcstress that there is a full pipeline.
      {"UseNUMA", kBoolean, kHint},
      {"UseStringDeduplication", kBoolean, kHint},
      {"UseTransparentHugePages", kBoolean, kHint},

      {"AutoBoxCacheMax", kNumber, kHint},
      {"CICompilerCount", kNumber, kHint},
      {"CompressedClassSpaceSize", kNumber, kHint},
      {"G1ConcRefinementThreads", kNumber, kHint},
      {"G1MaxNewSizePercent", kNumber, kHint, kExperimental},
      {"G1NewSizePercent", kNumber, kHint, kExperimental},
      {"G1ReservePercent", kNumber, kHint},
      {"InitialCodeCacheSize", kNumber, kHint},
      {"MaxHeapFreeRatio", kNumber, kHint},
      {"MaxInlineLevel", kNumber, kHint},
      {"MetaspaceSize", kNumber, kHint},
      {"MinHeapFreeRatio", kNumber, kHint},
      {"MinHeapSize", kNumber, kHint},
      {"MinRAMPercentage", kNumber, kHint},
      {"NewRatio", kNumber, kHint},
      {"SoftRefLRUPolicyMSPerMB", kNumber, kHint},
      {"StringTableSize", kNumber, kHint},
      {"SurvivorRatio", kNumber, kHint},

      {"AOTCache", kText, kHint},
      {"ErrorFile", kText, kHint},
      {"SharedArchiveFile", kText, kHint},

      {"PrintGCDetails", kBoolean, kDetailedGcLog},

      {"CrashOnOutOfMemoryError", kBoolean, kIgnored},
      {"EnableThreadSMRStatistics", kBoolean, kIgnored},
      {"PrintVMOptions", kBoolean, kIgnored},
      {"VerifyBeforeExit", kBoolean, kIgnored},

      {"CompileCommand", kText, kIgnored},
      {"NativeMemoryTracking", kText, kIgnored},
      {"OnError", kText, kIgnored},
      {"OnOutOfMemoryError", kText, kIgnored},

      {"EnableJVMCI", kBoolean, kRefused, kExperimental},
      {"UseJVMCICompiler", kBoolean, kRefused, kExperimental},

      {"AOTCacheOutput", kText, kRefused},
      {"ArchiveClassesAtExit", kText, kRefused},
      {"CompilerDirectivesFile", kText, kRefused},
      {"StartFlightRecording", kText, kRefused},

      {"ZAllocationSpikeTolerance", kNumber, kHint},
      {"ZFragmentationLimit", kNumber, kHint},
      {"ZProactive", kBoolean, kHint},
      {"ZGenerational", kBoolean, kRemoved},
  };
  return kFlags;
}

const ForeignFlag* find_foreign_flag(std::string_view name) {
  for (const ForeignFlag& flag : foreign_flags()) {
    if (flag.name == name) return &flag;
  }
  return nullptr;
}

}  // namespace weft
