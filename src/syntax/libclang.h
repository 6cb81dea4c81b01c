/* The functions of libclang that we use. It brings a second LLVM and takes long to load, so it is
 * opened only when a command parses. Private to this folder. */
#ifndef WHITHER_SYNTAX_LIBCLANG_H
#define WHITHER_SYNTAX_LIBCLANG_H

#include <clang-c/Index.h>
#include <glib.h>
#include <stdbool.h>

#define LIBCLANG_FUNCTIONS(X)        \
    X(createIndex)                   \
    X(disposeIndex)                  \
    X(toggleCrashRecovery)           \
    X(parseTranslationUnit2FullArgv) \
    X(disposeTranslationUnit)        \
    X(getTranslationUnitCursor)      \
    X(getNumDiagnostics)             \
    X(getDiagnostic)                 \
    X(getDiagnosticSeverity)         \
    X(getDiagnosticLocation)         \
    X(formatDiagnostic)              \
    X(disposeDiagnostic)             \
    X(getCString)                    \
    X(disposeString)                 \
    X(getInclusions)                 \
    X(getFileName)                   \
    X(getFileContents)               \
    X(getLocationForOffset)          \
    X(Location_isInSystemHeader)     \
    X(getAllSkippedRanges)           \
    X(disposeSourceRangeList)        \
    X(getRangeStart)                 \
    X(getRangeEnd)                   \
    X(getFileLocation)               \
    X(getSpellingLocation)           \
    X(getExpansionLocation)          \
    X(getPresumedLocation)           \
    X(equalLocations)                \
    X(equalRanges)                   \
    X(tokenize)                      \
    X(disposeTokens)                 \
    X(getTokenSpelling)              \
    X(getTokenKind)                  \
    X(getTokenExtent)                \
    X(visitChildren)                 \
    X(isExpression)                  \
    X(isStatement)                   \
    X(isDeclaration)                 \
    X(getCursorExtent)               \
    X(getCursorLocation)             \
    X(getCursorSpelling)             \
    X(getCursorType)                 \
    X(getCursorReferenced)           \
    X(getCanonicalCursor)            \
    X(getCursorDefinition)           \
    X(getCursorLinkage)              \
    X(getCursorTLSKind)              \
    X(isCursorDefinition)            \
    X(Cursor_isNull)                 \
    X(Cursor_getStorageClass)        \
    X(Cursor_isFunctionInlined)      \
    X(Cursor_getNumArguments)        \
    X(Cursor_getArgument)            \
    X(Cursor_getVarDeclInitializer)  \
    X(Cursor_getOffsetOfField)       \
    X(getFieldDeclBitWidth)          \
    X(getEnumConstantDeclValue)      \
    X(getEnumDeclIntegerType)        \
    X(getCursorUnaryOperatorKind)    \
    X(getCursorBinaryOperatorKind)   \
    X(Cursor_Evaluate)               \
    X(EvalResult_getKind)            \
    X(EvalResult_getAsLongLong)      \
    X(EvalResult_dispose)            \
    X(getCanonicalType)              \
    X(getUnqualifiedType)            \
    X(getTypeSpelling)               \
    X(getTypeDeclaration)            \
    X(getPointeeType)                \
    X(getArrayElementType)           \
    X(getArraySize)                  \
    X(getResultType)                 \
    X(getNumArgTypes)                \
    X(getArgType)                    \
    X(isFunctionTypeVariadic)        \
    X(isConstQualifiedType)          \
    X(isVolatileQualifiedType)       \
    X(isRestrictQualifiedType)       \
    X(Type_getSizeOf)                \
    X(Type_visitFields)              \
    X(getTranslationUnitTargetInfo)  \
    X(TargetInfo_getPointerWidth)    \
    X(TargetInfo_dispose)

typedef struct {
#define LIBCLANG_MEMBER(name) __typeof__(clang_##name) *(name);
    LIBCLANG_FUNCTIONS(LIBCLANG_MEMBER)
#undef LIBCLANG_MEMBER
} Libclang;

/* The library stays loaded until the process ends. */
bool libclang_open(Libclang *clang, GError **error);

#endif
