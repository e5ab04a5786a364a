package io.sluice.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import io.sluice.latency.Generator;
import io.sluice.latency.Load;
import io.sluice.perf.Commands.Running;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Paths and descriptors of every kind, given by a shell to the real launcher. */
class PathsTest {
  /** Root keeps its id, but is held to the modes of files as other users are. */
  private static final String UNPRIVILEGED =
      "if ((EUID == 0)); then sluice() { setpriv --bounding-set=-all sluice \"$@\"; }; fi; ";

  @RegisterExtension final Commands sluice = new Commands();

  @BeforeEach
  void writeFiles() throws IOException {
    Files.writeString(sluice.file("in"), "new");
    Files.writeString(sluice.file("old"), "old and longer");
  }

  private String receivedBy(String script) throws Exception {
    Running recv = sluice.script(script);
    sluice.start("send " + recv.address() + " in").succeeds();
    return recv.succeeds().output().strip();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "cat in | sluice send shm://a /dev/stdin # new",
        "sluice send shm://a <(cat in) <&- >&- 2>&- # new",
        "exec 7<in; rm in; sluice send shm://a /proc/self/fd/7 # new",
        "{ read -r -n 1; sluice send shm://a; } <in # ew",
        "mkfifo fifo; cat in >fifo & sluice send shm://a fifo # new",
        "sluice send shm://a /dev/null # ''",
        "sluice send shm://a /proc/sys/kernel/ostype # Linux",
        "mv in ./-n; sluice send shm://a -- -n # new",
        "mv in @old; sluice send shm://a @old # new"
      })
  void sendReadsWhatCatWould(String script, String expected) throws Exception {
    Running recv = sluice.start("recv shm://a");
    recv.address();
    sluice.script(script).succeeds();
    assertThat(recv.succeeds().output().strip()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(ints = {48 << 20, 80 << 20})
  void aFileThatChangesSizeIsReadToItsNewEnd(int size) throws Exception {
    sluice.script("truncate -s 64M in").succeeds();
    Running recv = sluice.start("recv shm://a", _ -> {});
    Running send = sluice.start("send " + recv.address() + " in");
    assertThat(recv.process().getInputStream().read()).isEqualTo('n');

    sluice.script("truncate -s " + size + " in").succeeds();

    assertThat(recv.process().getInputStream().transferTo(OutputStream.nullOutputStream()))
        .isEqualTo(size - 1);
    send.succeeds();
  }

  @Test
  void aFailedReadLeavesTheReceiversFileAlone() throws Exception {
    Running recv = sluice.start("recv shm://a old");
    sluice
        .start("send " + recv.address() + " /proc/self/mem")
        .fails(1, "Cannot read /proc/self/mem: Input/output error");
    recv.fails(1, "broke off");
    assertThat(sluice.file("old")).hasContent("old and longer");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "ln -s /dev/stdout out; sluice recv shm://a out # >>log",
        "sluice recv shm://a /dev/fd/1 # >log",
        "sluice recv shm://a log # >>log",
        "sluice recv shm://a # >>log",
        "sluice recv shm://a /proc/self/fd/5 5>&1 >&- <&- # >log"
      })
  void aNameForADescriptorIsWrittenInPlace(String recv, String redirection) throws Exception {
    assertThat(
            receivedBy(
                "{ printf 'earlier '; %s; printf ' later'; } %s; cat log"
                    .formatted(recv, redirection)))
        .isEqualTo("earlier new later");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "sluice recv shm://a >(cat >got); wait $!; cat got # new",
        "mkfifo fifo; cat fifo & sluice recv shm://a fifo; wait; test -p fifo # new",
        "ln -s old link; sluice recv shm://a link; test -L link; cat old # new",
        "ln old twin; sluice recv shm://a old; test old -ef twin; cat twin # new",
        "chmod 751 old; exec 5<old; sluice recv shm://a old; stat -c %a old; cat old - <&5 | cut -c-6 # '751\nnewold'",
        "chmod 1644 old; sluice recv shm://a old; stat -c %a old # 1644",
        "umask 027; sluice recv shm://a got; stat -c %a got # 640",
        "mkdir d; mv old d; chmod 555 d; sluice recv shm://a d/old; chmod 755 d; cat d/old # new",
        "mkdir -m 333 d; sluice recv shm://a d/got; chmod 755 d; cat d/got # new",
        "sluice recv shm://a -- -n; cat ./-n # new",
        "sluice recv shm://a @old; cat @old # new"
      })
  void recvWritesWhatCpWould(String script, String expected) throws Exception {
    assertThat(receivedBy(UNPRIVILEGED + script + "; find . -name '*.part'")).isEqualTo(expected);
  }

  @Test
  void aFileThatAnotherProcessHoldsOpenIsWrittenInPlace() throws Exception {
    assertThat(receivedBy("exec 5<old; sluice recv shm://a /proc/$$/fd/5; cat <&5"))
        .isEqualTo("new");
  }

  @Test
  void aFileKeepsItsExtendedAttributes() throws Exception {
    assumeTrue(Files.getFileStore(sluice.file("old")).supportsFileAttributeView("user"));
    Files.setAttribute(sluice.file("old"), "user:origin", new byte[] {7});

    assertThat(receivedBy("sluice recv shm://a old; cat old")).isEqualTo("new");
    assertThat((byte[]) Files.getAttribute(sluice.file("old"), "user:origin")).containsExactly(7);
  }

  @Test
  void anotherUsersFileStaysTheirs() throws Exception {
    assumeTrue(new UnixSystem().getUid() == 0, "Only root can give a file away.");
    assertThat(receivedBy("chown 12:34 old; sluice recv shm://a old; cat old; stat -c %u:%g old"))
        .isEqualTo("new12:34");
  }

  /** The nodes are the test's own, so that no mistake can replace those of the system. */
  @Test
  void aDeviceIsWrittenAndNotReplaced() throws Exception {
    assumeTrue(
        sluice.script("mknod null c 1 3; mknod full c 1 7; : >null").process().waitFor() == 0,
        "Making a device needs root.");
    assertThat(receivedBy("sluice recv shm://a null >&-; test -c null")).isEmpty();

    Running recv = sluice.start("recv shm://a full");
    sluice.start("send " + recv.address() + " in").fails(1, "No space left");
    recv.fails(1, "Cannot write full");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "sluice send shm://a <&- # standard input: Descriptor 0 is closed",
        "sluice send shm://a /dev/stdin <&- # Descriptor 0 is closed",
        "sluice send shm://a /dev/fd/3 # Descriptor 3 is closed",
        "sluice send shm://a 0>>old # not open for reading",
        "sluice send shm://a <. # standard input is a folder",
        "sluice send shm://a in/ # Not a directory",
        "sluice recv shm://a >&- # standard output: Descriptor 1 is closed",
        "sluice recv shm://a /proc/thread-self/fd/3 # Descriptor 3 is closed",
        "sluice recv shm://a /dev/fd/5 5<old # not open for writing",
        "sluice recv shm://a . # Is a directory",
        "sluice recv shm://a missing/ # No such file or folder",
        "ln -s missing link; sluice recv shm://a link # link to a file that does not exist",
        "ln -s loop loop; sluice recv shm://a loop # Too many levels",
        "chmod 444 old; sluice recv shm://a old # Permission denied",
        "sluice report /dev/stdin <&- # Descriptor 0 is closed",
        "sluice --version >&- # The result was lost"
      })
  void whatCannotBeUsedIsRefusedAtOnceWithTheCause(String script, String cause) throws Exception {
    assertThat(sluice.script(UNPRIVILEGED + script).fails(1, cause).errors())
        .doesNotContain("listening");
  }

  @Test
  void aReportToANameForStandardOutputIsAppendedWithNothingAfterIt() throws Exception {
    Generator.calling(Mono::empty)
        .withoutJvmWatch()
        .run(Load.even(1).withWarmup(Duration.ZERO).withDuration(Duration.ofMillis(1)))
        .save(sluice.file("run"));

    sluice.script("sluice report <(cat run/latency.hlog) -o /dev/fd/1 >>old").succeeds();

    assertThat(sluice.file("old")).content().startsWith("old and longer<!").endsWith("</html>\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "LC_ALL=C", "LANG=xx_YY.UTF-8", "LANG=C.UTF-8 LC_TIME=xx_YY"})
  void anAccentedNameArrivesWithNoUsableLocale(String locale) throws Exception {
    String setUp =
        "unset LANG ${!LC_@}; e=$'\\xc3\\xa9'; mkdir -p $e; cd $e; run='env %s sluice'; "
            .formatted(locale);
    Running recv = sluice.script(setUp + "$run recv shm://a $e.out; cat $e.out");
    recv.address();
    sluice.script(setUp + "cp ../in $e.in; $run send shm://a $e.in").succeeds();
    assertThat(recv.succeeds().output()).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sluice recv shm://a $e", "mkdir $e; cd $e; sluice recv shm://a copy"})
  void aNameThatIsNoTextInTheLocaleIsRefusedWithTheRemedy(String script) throws Exception {
    sluice
        .script("export LC_ALL=C.UTF-8; e=$'\\xe9'; " + script)
        .fails(2, "locale's character set, UTF-8", "LC_ALL");
  }
}
