package io.sluice.internal.codec;

import static java.lang.constant.ConstantDescs.BSM_CLASS_DATA_AT;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Defines one class in this package, whose code may have any object as a constant. */
final class HiddenClass {
  private final List<Object> constants = new ArrayList<>();

  DynamicConstantDesc<?> constant(Object value, ClassDesc type) {
    constants.add(value);
    return DynamicConstantDesc.ofNamed(BSM_CLASS_DATA_AT, DEFAULT_NAME, type, constants.size() - 1);
  }

  /**
   * The class extends or implements {@code parent}. Profilers show it by {@code subject}'s name.
   */
  <T> T instantiate(Class<T> parent, Class<?> subject, Consumer<ClassBuilder> methods) {
    ClassDesc superclass = describe(parent.isInterface() ? Object.class : parent);
    byte[] bytes =
        ClassFile.of()
            .build(
                describe(parent).nested(subject.getSimpleName()),
                type -> {
                  if (parent.isInterface()) {
                    type.withInterfaceSymbols(describe(parent));
                  }
                  type.withSuperclass(superclass)
                      .withMethodBody(
                          INIT_NAME,
                          MTD_void,
                          0,
                          code ->
                              code.aload(0)
                                  .invokespecial(superclass, INIT_NAME, MTD_void)
                                  .return_());
                  methods.accept(type);
                });
    try {
      return MethodHandles.lookup()
          .defineHiddenClassWithClassData(bytes, List.copyOf(constants), true)
          .lookupClass()
          .asSubclass(parent)
          .getDeclaredConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The codec of " + subject.getName() + " could not be defined.", e);
    }
  }

  static ClassDesc describe(Class<?> type) {
    return type.describeConstable().orElseThrow();
  }
}
