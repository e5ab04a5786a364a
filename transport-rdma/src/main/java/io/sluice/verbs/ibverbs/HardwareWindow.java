package io.sluice.verbs.ibverbs;

import io.sluice.verbs.MemoryWindow;
import io.sluice.verbs.Operation;
import io.sluice.verbs.SendRequest;
import io.sluice.verbs.ibverbs.VerbsAbi.BindInfo;
import io.sluice.verbs.ibverbs.VerbsAbi.Context;
import io.sluice.verbs.ibverbs.VerbsAbi.Mw;
import io.sluice.verbs.ibverbs.VerbsAbi.MwBind;
import io.sluice.verbs.ibverbs.VerbsAbi.SendWr;
import java.util.List;

/** An {@code ibv_mw}. */
final class HardwareWindow extends Resource implements MemoryWindow {
  private static final int KEY_TAG = 0xff;

  private final HardwareDomain domain;
  private final WorkRequestArea area = fabric.requestArea(1, SendWr.SIZE, 1);
  private final Type type;
  private final FastCall bindTypeOne;
  private int remoteKey;

  HardwareWindow(HardwareDomain domain, long pointer, Type type) {
    super(domain.fabric, "memory window", pointer, List.of(domain));
    this.domain = domain;
    this.type = type;
    bindTypeOne = domain.device.nic.function(Context.BIND_MW, domain.device.nic.context);
    remoteKey = Mw.RKEY.get(pointer);
  }

  @Override
  public int remoteKey() {
    return remoteKey;
  }

  @Override
  public Type type() {
    return type;
  }

  boolean canBind(HardwareDomain pairDomain, SendRequest.Binding binding) {
    return !isClosed()
        && domain.equals(pairDomain)
        && binding.region() instanceof HardwareRegion region
        && !region.isClosed()
        && domain.equals(region.domain);
  }

  /** Posts the bind to {@code pair}, and takes the new key if the device took the request. */
  boolean bind(long pair, FastCall post, SendRequest request, PostFailure failure) {
    return type == Type.ONE
        ? bindByCall(pair, request, failure)
        : bindByRequest(pair, post, request, failure);
  }

  private boolean bindByCall(long pair, SendRequest request, PostFailure failure) {
    long bind = area.head();
    MwBind.WR_ID.set(bind, request.id());
    MwBind.SEND_FLAGS.set(bind, SendQueue.flags(request) & ~SendWr.INLINE);
    write(MwBind.BIND_INFO.of(bind), request.binding());
    int result = bindTypeOne.call(pair, pointer, bind);
    if (result != 0) {
      failure.set(Math.abs(result));
      return false;
    }
    remoteKey = Mw.RKEY.get(pointer);
    return true;
  }

  private boolean bindByRequest(
      long pair, FastCall post, SendRequest request, PostFailure failure) {
    int newKey = (remoteKey & ~KEY_TAG) | ((remoteKey + 1) & KEY_TAG);
    long at = area.head();
    SendWr.WR_ID.set(at, request.id());
    SendWr.NEXT.set(at, 0);
    SendWr.SG_LIST.set(at, 0);
    SendWr.NUM_SGE.set(at, 0);
    SendWr.IMM_DATA.set(at, 0);
    SendWr.OPCODE.set(at, Codes.code(Operation.BIND_WINDOW));
    SendWr.SEND_FLAGS.set(at, SendQueue.flags(request) & ~SendWr.INLINE);
    SendWr.BIND_MW.set(at, pointer);
    SendWr.BIND_RKEY.set(at, newKey);
    write(SendWr.BIND_INFO.of(at), request.binding());
    if (area.post(post, pair, 1, SendWr.NEXT, failure) == 0) {
      return false;
    }
    // Providers name the window to the device by this field, which is the caller's to keep current.
    Mw.RKEY.set(pointer, newKey);
    remoteKey = newKey;
    return true;
  }

  private static void write(long info, SendRequest.Binding binding) {
    HardwareRegion region = (HardwareRegion) binding.region();
    BindInfo.MR.set(info, region.pointer);
    BindInfo.ADDR.set(info, region.address() + binding.offset());
    BindInfo.LENGTH.set(info, binding.length());
    BindInfo.MW_ACCESS_FLAGS.set(info, Codes.flags(binding.access()));
  }

  @Override
  void destroy() {
    long deallocate = Context.DEALLOC_MW.get(domain.device.nic.context);
    checkDestroyed("ibv_dealloc_mw", Downcall.errnoOf(Downcall.call(deallocate, pointer, 0)));
  }
}
