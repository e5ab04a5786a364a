package io.sluice;

import io.netty.handler.ssl.SslContext;
import io.sluice.internal.node.NodeSettings;
import io.sluice.verbs.Address;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Predicate;

/** A node's limits and policies. Immutable; docs/configuration.md has each default and range. */
public interface Settings {
  /** Starts from the defaults. */
  static Builder builder() {
    return new NodeSettings.Builder();
  }

  /** What a poller does when it has no work. */
  enum Idle {
    /** Spins for 50 µs, then sleeps until the device has an event. */
    SLEEP,
    /** Keeps spinning: the lowest latency, for a whole core. */
    SPIN
  }

  /** Collects settings. */
  interface Builder {
    /** What idle pollers do. */
    Builder idle(Idle idle);

    /** The pollers for each kind of device, over which connections are spread. */
    Builder pollers(int count);

    /**
     * The size of one registered slot. A larger message goes in chunks. The smaller of both ends'
     * is used.
     */
    Builder slotBytes(int bytes);

    /** The slots that may be on their way in each direction. The smaller of both ends' is used. */
    Builder depth(int slots);

    /** The largest encoded message. The smaller of both ends' is used. */
    Builder maxMessageBytes(int bytes);

    /**
     * The calls that each end may have open on one connection. The smaller of both ends' is used.
     */
    Builder maxStreams(int count);

    /** The one-sided operations that may be outstanding on one connection. */
    Builder maxTransfers(int count);

    /** The connections of the node, in both directions and handshakes included. */
    Builder maxConnections(int count);

    /** The incoming handshakes that may be under way at once. A stalled one makes way. */
    Builder maxHandshakes(int count);

    /** The time allowed for a whole connect, its look-up included, and for a peer's handshake. */
    Builder connectTimeout(Duration timeout);

    /** The silence after which a peer counts as dead. */
    Builder peerTimeout(Duration timeout);

    /** The time allowed for each step of an orderly close. */
    Builder closeTimeout(Duration timeout);

    /**
     * A client's wait before it reconnects: it doubles from {@code first} to {@code max}, less up
     * to half at random.
     */
    Builder reconnectBackoff(Duration first, Duration max);

    /** Admits only the peers whose address passes. Runs on a poller. */
    Builder accept(Predicate<Address> peer);

    /**
     * A secret, of 16 bytes or more, that both ends must prove before anything is reachable. It
     * encrypts nothing.
     */
    Builder secret(byte[] secret);

    /**
     * Encrypts {@code tcp://}, and no other scheme. Give a context from {@code
     * SslContextBuilder.forServer} to listen, one from {@code forClient} to connect, or call this
     * twice for both. A role with no context fails, rather than go in plain text.
     */
    Builder tls(SslContext context);

    /** Where {@code shm://} peers meet, best on a tmpfs. Whoever may write there can connect. */
    Builder shmDirectory(Path directory);

    /** Makes {@code rdma://} connections from this address, and so through the card that has it. */
    Builder localAddress(InetAddress address);

    /**
     * The traffic class of {@code rdma://} packets, by which a lossless fabric picks their queue.
     * On IP it is four times the DSCP, plus the ECN bits.
     */
    Builder trafficClass(int value);

    /**
     * How long an InfiniBand or RoCE card waits for an acknowledgement before it resends. A shorter
     * one recovers sooner from a lost packet, and survives only a shorter outage.
     */
    Builder ackTimeout(Duration timeout);

    /** How often such a card resends before it gives up. The end that connects decides for both. */
    Builder retryCount(int count);

    /**
     * The settings.
     *
     * @throws IllegalArgumentException naming a setting that is out of range, and its range
     */
    Settings build();
  }
}
