package io.sluice.examples.grpc;

import static io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.CLIENT_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.StringJoiner;
import java.util.function.Consumer;

/**
 * A service with each kind of call, which knows nothing of Sluice. Its messages are plain text, so
 * it needs no protoc; generated stubs work as well.
 */
final class Greeter {
  private static final String NAME = "example.Greeter";

  static final MethodDescriptor<String, String> GREET = method("Greet", UNARY);
  static final MethodDescriptor<String, String> SPELL = method("Spell", SERVER_STREAMING);
  static final MethodDescriptor<String, String> GREET_ALL = method("GreetAll", CLIENT_STREAMING);
  static final MethodDescriptor<String, String> GREET_EACH = method("GreetEach", BIDI_STREAMING);

  private Greeter() {}

  static ServerServiceDefinition service(String server) {
    return ServerServiceDefinition.builder(NAME)
        .addMethod(
            GREET,
            ServerCalls.asyncUnaryCall(
                (name, reply) -> answer(reply, "Hello " + name + ", from " + server)))
        .addMethod(
            SPELL,
            ServerCalls.asyncServerStreamingCall(
                (name, replies) -> {
                  name.codePoints().mapToObj(Character::toString).forEach(replies::onNext);
                  replies.onCompleted();
                }))
        .addMethod(
            GREET_ALL,
            ServerCalls.asyncClientStreamingCall(
                reply -> {
                  StringJoiner names = new StringJoiner(" and ");
                  return observer(names::add, () -> answer(reply, "Hello " + names));
                }))
        .addMethod(
            GREET_EACH,
            ServerCalls.asyncBidiStreamingCall(
                replies -> observer(name -> replies.onNext("Hello " + name), replies::onCompleted)))
        .build();
  }

  private static void answer(StreamObserver<String> reply, String text) {
    reply.onNext(text);
    reply.onCompleted();
  }

  private static StreamObserver<String> observer(Consumer<String> onName, Runnable onEnd) {
    return new StreamObserver<>() {
      @Override
      public void onNext(String name) {
        onName.accept(name);
      }

      // The caller has gone, and needs no answer.
      @Override
      public void onError(Throwable cancelled) {}

      @Override
      public void onCompleted() {
        onEnd.run();
      }
    };
  }

  private static MethodDescriptor<String, String> method(
      String name, MethodDescriptor.MethodType type) {
    return MethodDescriptor.newBuilder(new Text(), new Text())
        .setFullMethodName(MethodDescriptor.generateFullMethodName(NAME, name))
        .setType(type)
        .build();
  }

  private static final class Text implements MethodDescriptor.Marshaller<String> {
    @Override
    public InputStream stream(String text) {
      return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    @Override
    public String parse(InputStream bytes) {
      try {
        return new String(bytes.readAllBytes(), UTF_8);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
