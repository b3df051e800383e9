// What has been checked against the library's source, for kept_classes.h. A name that ends in * stands for all that
// begin so, and a member's name follows its class's after a dot.
#pragma once

#include <string_view>

namespace weft::snapshot {

// Their statics can change, or lead to objects that can, but only as caches of what is true of every run.
inline constexpr std::string_view kCandidates[] = {
    "java/lang/invoke/*",
    "sun/invoke/*",
    "java/lang/constant/*",
    "jdk/internal/constant/*",
    "java/lang/classfile/*",
    "jdk/internal/classfile/*",
    "java/lang/runtime/*",
    "java/util/stream/*",
    "java/lang/Class",
    "java/lang/ClassValue*",
    "java/lang/String",
    "java/lang/StringCo*",
    "java/lang/StringUTF16",
    "java/lang/AbstractStringBuilder",
    "java/lang/StringBuilder",
    "java/lang/Boolean",
    "java/lang/Byte*",
    "java/lang/Short*",
    "java/lang/Character",
    "java/lang/Character$CharacterCache",
    "java/lang/CharacterData*",
    "java/lang/Integer*",
    "java/lang/Long*",
    "java/lang/Float",
    "java/lang/Double",
    "java/lang/Void",
    "java/lang/Throwable",
    "java/lang/ref/Reference",
    "java/lang/ref/ReferenceQueue",
    "java/lang/ref/SoftReference",
    "java/lang/reflect/AccessFlag*",
    "java/lang/reflect/AccessibleObject",
    "java/lang/reflect/ClassFileFormatVersion",
    "java/util/ArrayList",
    "java/util/Collections",
    "java/util/Collections$Empty*",
    "java/util/EnumMap",
    "java/util/EnumSet",
    "java/util/HashSet",
    "java/util/HexFormat",
    "java/util/IdentityHashMap",
    "java/util/Optional*",
    "java/util/Spliterators",
    "java/util/StringJoiner",
    "java/util/TreeMap",
    "java/util/WeakHashMap",
    "java/util/concurrent/ConcurrentHashMap",
    "jdk/internal/misc/Unsafe",
    "jdk/internal/reflect/Reflection",
    "jdk/internal/reflect/ReflectionFactory",
    "jdk/internal/util/ArraysSupport",
    "jdk/internal/util/ClassFileDumper",
    "jdk/internal/util/DecimalDigits",
    "jdk/internal/util/Preconditions",
};

// The types of singletons that have no state, and of other objects that never change.
inline constexpr std::string_view kStatelessTypes[] = {"Ljdk/internal/access/*", "Ljdk/internal/misc/Unsafe;",
                                                       "Ljdk/internal/reflect/ReflectionFactory;"};
inline constexpr std::string_view kImmutableTypes[] = {"Ljava/lang/String;", "Ljava/lang/Class;",
                                                       "Ljava/lang/invoke/VarHandle;"};

// The library calls into these with no check for initialisation, so a snapshot in which one is not kept is refused.
inline constexpr std::string_view kNeeded[] = {"java/lang/invoke/*", "sun/invoke/*"};
// But for this one, which the VM initialises in each run.
inline constexpr std::string_view kInitializedByVm[] = {"java/lang/invoke/MethodHandleNatives"};

// Only these may read properties, and only those that make image.cpp do without the snapshot.
inline constexpr std::string_view kPropertyReaders[] = {"java/lang/invoke/*", "java/lang/Integer$IntegerCache"};
inline constexpr std::string_view kPropertyStatics[] = {"java/lang/System.props", "jdk/internal/misc/VM.savedProps"};

// Reading these leaves no trace of the run. The salt of immutable collections decides only an order of iteration.
inline constexpr std::string_view kHarmlessStatics[] = {
    "java/lang/Module.ALL_UNNAMED_MODULE*",
    "java/lang/Module.EVERYONE_*",
    "java/lang/invoke/MethodHandleNatives.$assertionsDisabled",
    "java/util/ImmutableCollections.*",
    "jdk/internal/misc/CDS.*",
    "jdk/internal/misc/VM.initLevel",
    "jdk/internal/misc/VM.javaLangInvokeInited",
};

// Static methods of classes that are not kept. What they use is still watched.
inline constexpr std::string_view kHarmlessCalls[] = {
    "java/lang/ClassLoader.*",
    "java/lang/System.*",
    "java/lang/invoke/MethodHandleNatives.*",
    "java/util/ImmutableCollections.*",
    "jdk/internal/access/SharedSecrets.*",
    "jdk/internal/loader/BootLoader.*",
    "jdk/internal/loader/ClassLoaders.*",
    "jdk/internal/misc/CDS.*",
    "jdk/internal/misc/VM.*",
    "sun/reflect/annotation/AnnotationParser.parseAnnotations",
};

inline constexpr std::string_view kPureNatives[] = {
    "java/lang/Class.*",
    "java/lang/ClassLoader.defineClass*",
    "java/lang/ClassLoader.findBootstrapClass",
    "java/lang/Double.*",
    "java/lang/Float.*",
    "java/lang/System.arraycopy",
    "java/lang/System.identityHashCode",
    "java/lang/invoke/MethodHandleNatives.*",
    "java/lang/reflect/Array.*",
    "jdk/internal/misc/CDS.initializeFromArchive",
    "jdk/internal/misc/CDS.needsClassInitBarrier0",
    "jdk/internal/reflect/Reflection.*",
};

// Each holds a stateless accessor, which the initialiser of another class has put there.
inline constexpr std::string_view kSharedSecrets[] = {"jdk/internal/access/SharedSecrets.*"};

// What the library's calls of CDS.initializeFromArchive ask for.
inline constexpr std::string_view kArchivedStatics[] = {
    "java/lang/Module$ArchivedData.archivedData",
    "java/lang/ModuleLayer.EMPTY_LAYER",
    "java/lang/module/Configuration.EMPTY_CONFIGURATION",
    "java/util/ImmutableCollections.archivedObjects",
    "java/util/jar/Attributes$Name.KNOWN_NAMES",
    "jdk/internal/loader/ArchivedClassLoaders.archivedClassLoaders",
    "jdk/internal/math/FDBigInteger.archivedCaches",
    "jdk/internal/module/ArchivedBootLayer.archivedBootLayer",
    "sun/util/locale/BaseLocale.constantBaseLocales",
};

// Statics of kept classes that are set at first use, from the run.
inline constexpr std::string_view kForgottenStatics[] = {"java/lang/reflect/AccessibleObject.printStack*",
                                                         "java/util/Collections.r",
                                                         "jdk/internal/reflect/ReflectionFactory.config"};

// The fields of a java.lang.Class that its first use fills.
inline constexpr std::string_view kMirrorCaches[] = {"cachedConstructor", "reflectionData",        "genericInfo",
                                                     "enumConstants",     "enumConstantDirectory", "annotationData",
                                                     "annotationType",    "classValueMap"};

}  // namespace weft::snapshot
