package io.sluice.internal.codec;

import static io.sluice.internal.codec.HiddenClass.describe;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;

import io.sluice.Codec;
import io.sluice.internal.TypeNames;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;

/**
 * The codec of {@link Codec#record}, whose format docs/codecs.md specifies. Each type gets a
 * subclass that has its format as a constant. As a field it would cost a second virtual call, which
 * for a small record is a third of the time.
 */
public abstract class RecordCodec<T> implements Codec<T> {
  private static final ClassDesc FORMAT = describe(Format.class);
  private static final ClassDesc SEGMENT = describe(MemorySegment.class);
  private static final ClassDesc OPTIONAL = describe(Optional.class);

  /** Making one defines classes, so there is one for each type. */
  private static final ClassValue<Codec<?>> MADE =
      new ClassValue<>() {
        @Override
        protected Codec<?> computeValue(Class<?> type) {
          return make(type);
        }
      };

  RecordCodec() {}

  @SuppressWarnings("unchecked") // Each class is given its own codec.
  public static <T> Codec<T> of(Class<T> type) {
    return (Codec<T>) MADE.get(type);
  }

  static int encode(Format format, Object message, MemorySegment target, long offset, int room) {
    return Math.toIntExact(format.write(message, target, offset, offset + room, 0) - offset);
  }

  static Object decode(Format format, MemorySegment source, long offset, int length) {
    return format.read(source, offset, offset + length, 0);
  }

  private static Codec<?> make(Class<?> type) {
    if (!type.isRecord() && !FormatBuilder.isSealedInterface(type)) {
      throw FormatBuilder.refusal(type.getName(), "it is not a record or a sealed interface.");
    }
    ResolvedType root = ResolvedType.of(type, Map.of());
    FormatBuilder builder = new FormatBuilder();
    HiddenClass hidden = new HiddenClass();
    ConstantDesc format = hidden.constant(builder.formatOf(root, type.getSimpleName()), FORMAT);
    ConstantDesc typeName =
        hidden.constant(Optional.of(TypeNames.of(root.name(), builder.definitions())), OPTIONAL);
    return hidden.instantiate(
        RecordCodec.class,
        type,
        codec -> {
          delegate(
              codec,
              "encode",
              MethodTypeDesc.of(CD_int, CD_Object, SEGMENT, CD_long, CD_int),
              format);
          delegate(codec, "decode", MethodTypeDesc.of(CD_Object, SEGMENT, CD_long, CD_int), format);
          codec.withMethodBody(
              "typeName",
              MethodTypeDesc.of(OPTIONAL),
              ACC_PUBLIC,
              code -> code.loadConstant(typeName).areturn());
        });
  }

  /** Adds a method that calls its static namesake above, with the format first. */
  private static void delegate(
      ClassBuilder codec, String name, MethodTypeDesc type, ConstantDesc format) {
    codec.withMethodBody(
        name,
        type,
        ACC_PUBLIC,
        code -> {
          code.loadConstant(format);
          for (int i = 0; i < type.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i));
          }
          code.invokestatic(describe(RecordCodec.class), name, type.insertParameterTypes(0, FORMAT))
              .return_(TypeKind.from(type.returnType()));
        });
  }
}
