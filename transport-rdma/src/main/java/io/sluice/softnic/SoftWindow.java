package io.sluice.softnic;

import io.sluice.verbs.MemoryWindow;
import io.sluice.verbs.SendRequest;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A memory window. Each binding has a key that was never used before. */
final class SoftWindow extends SoftResource implements MemoryWindow {
  private final SoftDomain domain;
  private final Type type;

  /** The bindings that were posted and have not run. */
  private final List<Grant> posted = new ArrayList<>();

  private @Nullable Grant bound;
  private int key;

  SoftWindow(SoftDomain domain, Type type) {
    super(domain.fabric, "memory window");
    this.domain = domain;
    this.type = type;
    open(domain);
  }

  @Override
  public int remoteKey() {
    return key;
  }

  @Override
  public Type type() {
    return type;
  }

  /** Gives a binding its key, as it is posted. */
  Grant prepare(SendRequest.Binding binding, SoftRegion region, SoftQueuePair binder) {
    SoftQueuePair holder = type == Type.TWO ? binder : null;
    int rights = Rights.of(binding.access());
    Grant grant =
        domain.grant(
            fresh ->
                new Grant(fresh, region, binding.offset(), binding.length(), rights, this, holder));
    posted.add(grant);
    key = grant.key;
    return grant;
  }

  /** Runs a posted binding, and returns whether it was allowed. */
  boolean bind(Grant grant, SoftDomain binder) {
    SoftRegion region = grant.region;
    boolean revokes = type == Type.ONE && grant.length == 0;
    boolean allowed =
        !isClosed()
            && binder == domain
            && (type == Type.ONE ? (grant.rights & Rights.ZERO_BASED) == 0 : bound == null)
            && (revokes
                || (region.domain == domain
                    && !region.isClosed()
                    && (region.rights & Rights.WINDOW_BIND) != 0
                    && !Rights.exceed(grant.rights, region.rights)));
    if (allowed) {
      unbind();
    }
    if (allowed && !revokes) {
      posted.remove(grant);
      bound = grant;
      grant.inForce = true;
      region.users++;
    } else {
      abandon(grant);
    }
    return allowed;
  }

  /** Forgets a binding that will never run. */
  void abandon(Grant grant) {
    if (posted.remove(grant)) {
      forget(grant);
    }
  }

  /** Revokes the type 2 window with {@code key}, and returns whether the domain had one. */
  static boolean invalidate(SoftDomain domain, int key) {
    Grant grant = domain.fabric.device.keys.find(key);
    SoftWindow window = grant == null || !grant.inForce ? null : grant.window;
    if (window == null || window.type != Type.TWO || window.domain != domain) {
      return false;
    }
    window.unbind();
    return true;
  }

  private void unbind() {
    if (bound != null) {
      bound.region.users--;
      forget(bound);
      bound = null;
    }
  }

  private void forget(Grant grant) {
    synchronized (fabric.lock) {
      fabric.device.keys.remove(grant);
    }
  }

  @Override
  boolean reaches(MemorySegment memory) {
    return bound != null && bound.reaches(memory);
  }

  @Override
  void release() {
    unbind();
    posted.forEach(this::forget);
    posted.clear();
  }
}
