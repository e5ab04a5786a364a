package io.sluice.codecs;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import io.sluice.Codec;
import io.sluice.ErrorCode;
import io.sluice.Rig;
import io.sluice.Topic;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

class OptionalCodecsTest {
  private static final Codec<BytesValue> PROTOBUF = ProtobufCodec.of(BytesValue.parser());

  @AutoClose private final Rig rig = new Rig("shm");

  record Order(String symbol, int quantity) {}

  /** Small slots, so that they are reused and some messages go in chunks. */
  private <S, R> Flux<R> carry(List<S> messages, Codec<S> sent, Codec<R> received) {
    Rig.Pair pair = rig.pair(Rig.settings().slotBytes(256).depth(2));
    pair.client()
        .send(Flux.fromIterable(messages), sent)
        .then(pair.client().closeOutput())
        .onErrorComplete()
        .subscribe();
    return pair.server().receive(received);
  }

  @Test
  void protobufMessagesOutliveTheirSlots() {
    List<BytesValue> messages =
        IntStream.range(0, 400)
            .mapToObj(size -> BytesValue.of(ByteString.copyFrom(Rig.randomBytes(size, size))))
            .toList();

    assertThat(await(carry(messages, PROTOBUF, PROTOBUF).collectList())).isEqualTo(messages);
  }

  @Test
  void protobufWorksInATopic() {
    BytesValue message = BytesValue.of(ByteString.copyFrom(Rig.randomBytes(5000, 1)));
    Topic<BytesValue> topic = Topic.holding(PROTOBUF, 1);
    topic.publish(Flux.just(message)).subscribe();

    assertThat(await(topic.deliveries().next()).message()).isEqualTo(message);
  }

  @Test
  void jacksonCarriesClassesAndGenericTypesAsJson() {
    Order order = new Order("É\"", 3);
    List<Order> basket = IntStream.range(0, 50).mapToObj(n -> new Order("A", n)).toList();
    Codec<List<Order>> baskets = JacksonCodec.of(JsonMapper.shared(), new TypeReference<>() {});
    Codec<Order> orders = JacksonCodec.of(JsonMapper.shared(), Order.class);

    assertThat(await(carry(List.of(order), orders, Codec.utf8()).single()))
        .isEqualTo("{\"symbol\":\"É\\\"\",\"quantity\":3}");
    assertThat(await(carry(List.of(basket), baskets, baskets).single())).isEqualTo(basket);
  }

  @Test
  void whatDoesNotParseFailsItsStream() {
    Codec<Order> orders = JacksonCodec.of(JsonMapper.shared(), Order.class);

    assertFails(carry(List.of(-1), Codec.int32(), PROTOBUF), ErrorCode.CODEC_FAILED);
    for (String json : List.of("{", "null", "")) {
      assertFails(carry(List.of(json), Codec.utf8(), orders), ErrorCode.CODEC_FAILED);
    }
  }
}
