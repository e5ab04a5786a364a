package io.sluice.internal.codec;

import static io.sluice.internal.codec.HiddenClass.describe;
import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Makes a record's format as a hidden class, whose methods go through the fields in a straight
 * line. The accessors and the fields' formats are its constants, so the JIT compiles it as it would
 * a codec written by hand. It names no class of the user's, and so needs no access to one.
 */
final class RecordCompiler {
  /** A primitive field has no format. */
  record Field(MethodHandle accessor, @Nullable Format format) {}

  private static final int MAX_DEPTH = 100;

  private static final ClassDesc SEGMENT = describe(MemorySegment.class);
  private static final ClassDesc FORMAT = describe(Format.class);
  private static final ClassDesc PREFIXED = describe(Prefixed.class);
  private static final ClassDesc PRIMITIVES = describe(Primitives.class);
  static final MethodTypeDesc WRITE =
      MethodTypeDesc.of(CD_long, CD_Object, SEGMENT, CD_long, CD_long, CD_int);
  static final MethodTypeDesc READ =
      MethodTypeDesc.of(CD_Object, SEGMENT, CD_long, CD_long, CD_int);

  private final HiddenClass hidden = new HiddenClass();
  private final MethodHandle constructor;
  private final List<Field> fields;

  private RecordCompiler(MethodHandle constructor, List<Field> fields) {
    this.constructor = constructor;
    this.fields = fields;
  }

  static Format compile(MethodHandle constructor, List<Field> fields) {
    RecordCompiler compiler = new RecordCompiler(constructor, fields);
    return compiler.hidden.instantiate(
        Format.class,
        constructor.type().returnType(),
        type ->
            type.withMethodBody("write", WRITE, ClassFile.ACC_PUBLIC, compiler::emitWrite)
                .withMethodBody("read", READ, ClassFile.ACC_PUBLIC, compiler::emitRead));
  }

  /** The generated methods call this first, so that no value can overflow a poller's stack. */
  static int deeper(int depth) {
    if (depth == MAX_DEPTH) {
      throw new IllegalArgumentException(
          "records are nested more than " + MAX_DEPTH + " deep, or one contains itself");
    }
    return depth + 1;
  }

  private static void emitDeeper(CodeBuilder code, int depth) {
    code.iload(depth)
        .invokestatic(describe(RecordCompiler.class), "deeper", MethodTypeDesc.of(CD_int, CD_int))
        .istore(depth);
  }

  private void emitWrite(CodeBuilder code) {
    int record = code.parameterSlot(0);
    int out = code.parameterSlot(1);
    int at = code.parameterSlot(2);
    int limit = code.parameterSlot(3);
    int depth = code.parameterSlot(4);
    emitDeeper(code, depth);
    for (Field field : fields) {
      Format format = field.format();
      if (format != null) {
        code.ldc(hidden.constant(format, FORMAT));
      }
      code.ldc(erased(field.accessor())).aload(record);
      emitInvoke(code, field.accessor());
      code.aload(out).lload(at).lload(limit);
      if (format != null) {
        code.iload(depth).invokestatic(PREFIXED, "write", WRITE.insertParameterTypes(0, FORMAT));
      } else {
        ClassDesc type = describe(field.accessor().type().returnType());
        code.invokestatic(
            PRIMITIVES, "write", MethodTypeDesc.of(CD_long, type, SEGMENT, CD_long, CD_long));
      }
      code.lstore(at);
    }
    code.lload(at).lreturn();
  }

  /** Leaves each field on the stack, as the constructor's next argument. */
  private void emitRead(CodeBuilder code) {
    int in = code.parameterSlot(0);
    int at = code.parameterSlot(1);
    int end = code.parameterSlot(2);
    int depth = code.parameterSlot(3);
    int length = code.allocateLocal(TypeKind.INT);
    emitDeeper(code, depth);
    code.ldc(erased(constructor));
    for (Field field : fields) {
      Format format = field.format();
      code.aload(in).lload(at).lload(end);
      if (format != null) {
        code.invokestatic(
                PREFIXED, "fieldLength", MethodTypeDesc.of(CD_int, SEGMENT, CD_long, CD_long))
            .istore(length);
        code.ldc(hidden.constant(format, FORMAT)).aload(in).lload(at).iload(length).iload(depth);
        code.invokestatic(
            PREFIXED,
            "read",
            MethodTypeDesc.of(CD_Object, FORMAT, SEGMENT, CD_long, CD_int, CD_int));
        code.lload(at).iload(length);
        code.invokestatic(PREFIXED, "next", MethodTypeDesc.of(CD_long, CD_long, CD_int));
      } else {
        Class<?> type = field.accessor().type().returnType();
        String name = type.getName();
        code.invokestatic(
            PRIMITIVES,
            "read" + name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1),
            MethodTypeDesc.of(describe(type), SEGMENT, CD_long, CD_long));
        code.lload(at).loadConstant(Primitives.layoutOf(type).byteSize()).ladd();
      }
      code.lstore(at);
    }
    emitInvoke(code, constructor);
    code.areturn();
  }

  private static void emitInvoke(CodeBuilder code, MethodHandle handle) {
    code.invokevirtual(
        CD_MethodHandle, "invokeExact", handle.type().erase().describeConstable().orElseThrow());
  }

  private DynamicConstantDesc<?> erased(MethodHandle handle) {
    return hidden.constant(handle.asFixedArity().asType(handle.type().erase()), CD_MethodHandle);
  }
}
