package io.sluice.transport.link;

import io.sluice.port.SlotPort;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Every variable of a link and its port, reached by reflection so that they need no hook for it.
 */
final class LinkFields {
  // Where the ring of slots stands, and the count of ticks, decide nothing about credits.
  private static final Set<String> NOT_IN_KEY =
      Set.of(
          "nextToSend",
          "nextToComplete",
          "nextToRead",
          "nextToFill",
          "nextToRelease",
          "heardSinceTick",
          "sentSinceTick",
          "silentTicks");

  private record Variable(Object owner, Field field, boolean isFlag, boolean inKey) {
    int get() {
      try {
        return isFlag ? (field.getBoolean(owner) ? 1 : 0) : field.getInt(owner);
      } catch (IllegalAccessException e) {
        throw new LinkageError(field.getName(), e);
      }
    }

    void set(int value) {
      try {
        if (isFlag) {
          field.setBoolean(owner, value != 0);
        } else {
          field.setInt(owner, value);
        }
      } catch (IllegalAccessException e) {
        throw new LinkageError(field.getName(), e);
      }
    }
  }

  final PeerCredits credits;
  private final List<Variable> variables = new ArrayList<>();

  LinkFields(Link link, SlotPort port) {
    try {
      Field field = Link.class.getDeclaredField("credits");
      field.setAccessible(true);
      credits = (PeerCredits) field.get(link);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("credits", e);
    }
    for (Object owner : List.of(link, credits, port)) {
      for (Field field : owner.getClass().getDeclaredFields()) {
        if (!Modifier.isFinal(field.getModifiers())) {
          field.setAccessible(true);
          variables.add(
              new Variable(
                  owner,
                  field,
                  field.getType() == boolean.class,
                  !NOT_IN_KEY.contains(field.getName())));
        }
      }
    }
  }

  int[] save() {
    return variables.stream().mapToInt(Variable::get).toArray();
  }

  void restore(int[] values) {
    for (int i = 0; i < values.length; i++) {
      variables.get(i).set(values[i]);
    }
  }

  void describe(StringBuilder key) {
    for (Variable variable : variables) {
      if (variable.inKey()) {
        key.append((char) variable.get());
      }
    }
  }
}
