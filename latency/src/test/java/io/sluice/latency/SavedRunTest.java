package io.sluice.latency;

import static io.sluice.latency.VirtualService.MICRO;
import static io.sluice.latency.VirtualService.lasting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavedRunTest {
  @TempDir Path folder;
  private final Run run = VirtualService.run(Load.poisson(2000), now -> now + MICRO + now % 977);

  @BeforeEach
  void save() throws IOException {
    run.save(folder);
  }

  private void edit(String file, UnaryOperator<String> change) throws IOException {
    Files.writeString(folder.resolve(file), change.apply(Files.readString(folder.resolve(file))));
  }

  @Test
  void opensAsItWasSaved() throws IOException {
    Run opened = Run.open(folder);
    assertThat(opened.summary()).isEqualTo(run.summary());
    assertThat(opened.histogram()).isEqualTo(run.histogram());
    assertThat(opened.warmupHistogram()).isEqualTo(run.warmupHistogram());
    assertThat(folder.resolve("latency.hgrm")).content().contains("1/(1-Percentile)", "#[Max");
  }

  @Test
  void keepsHowMuchEachCauseExplains() throws IOException {
    VirtualService service = new VirtualService();
    Generator generator =
        Generator.calling(() -> service.call(now -> now + (now == 0 ? 900 : 1) * MICRO))
            .watch(CausesTest.seeing(new Stall(Cause.GC_PAUSE, true, 0, 700 * MICRO)));
    service.run(generator, lasting(Load.even(100), 1)).save(folder.resolve("paused"));

    assertThat(Run.open(folder.resolve("paused")).causes())
        .containsExactly(new Blame(Cause.GC_PAUSE, true, 1, 900 * MICRO, 700 * MICRO));
  }

  /** A real run of the first format. Never save it again: users hold files like it. */
  @Test
  void opensFormatVersionOne() throws Exception {
    Path saved = Path.of(getClass().getResource("format-1").toURI());

    Run old = Run.open(saved);

    assertThat(old.isValid()).isTrue();
    assertThat(old.startedAt()).isEqualTo("2026-12-25T14:45:54.470809361Z");
    assertThat(old.labels()).containsEntry("size", "64 B");
    assertThat(old.machine()).containsEntry("cores", "2");
    assertThat(old.load()).hasToString("5,000/s even");
    assertThat(old.load().warmup()).hasMillis(500);
    assertThat(old.received()).isEqualTo(old.sent()).isEqualTo(10_000);
    assertThat(old.rateAchieved()).isEqualTo(4999);
    assertThat(old.percentileNanos(99)).isEqualTo(30_048_255);
    assertThat(old.warmupHistogram().getTotalCount()).isPositive();
    assertThat(old.causes()).contains(new Blame(Cause.NO_PEER_CREDIT, false, 49, 39_569_178, 0));
    assertThat(new Report().add(saved).html()).contains("client: no peer credit");
  }

  @Test
  void hdrHistogramsOwnReaderReadsTheLog() throws IOException {
    Histogram total = new Histogram(3);
    try (HistogramLogReader reader =
        new HistogramLogReader(folder.resolve("latency.hlog").toFile())) {
      while (reader.hasNext()) {
        total.add((Histogram) reader.nextIntervalHistogram());
      }
    }
    assertThat(total.getTotalCount()).isEqualTo(run.received());
    assertThat(total.getValueAtPercentile(99)).isEqualTo(run.percentileNanos(99));
  }

  @Test
  void neverOverwritesARun() {
    Run another = VirtualService.run(lasting(Load.even(10), 1), now -> now);
    assertThatThrownBy(() -> another.save(folder)).hasMessageContaining("holds a run already");
  }

  @Test
  void opensAfterAWindowsEditor() throws IOException {
    for (String file : List.of("run.json", "latency.hlog")) {
      edit(file, text -> "\uFEFF" + text.replace("\n", " \r\n") + "\r\n");
    }
    assertThat(Run.open(folder).histogram()).isEqualTo(run.histogram());
  }

  @Test
  void refusesALogCutAnywhere() throws IOException {
    String whole = Files.readString(folder.resolve("latency.hlog")).strip().replaceAll("=+$", "");
    for (int length = 0; length < whole.length() - 4; length += 397) {
      Files.writeString(folder.resolve("latency.hlog"), whole.substring(0, length));
      assertThatThrownBy(() -> Run.open(folder))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("latency.hlog", "truncated");
    }
  }

  @Test
  void refusesATruncatedSummary() throws IOException {
    edit("run.json", text -> text.substring(0, 200));
    assertThatThrownBy(() -> Run.open(folder)).hasMessageContainingAll("run.json", "truncated");
  }

  @Test
  void namesAMissingField() throws IOException {
    edit("run.json", text -> text.replace("\"sent\"", "\"posted\""));
    assertThatThrownBy(() -> Run.open(folder)).hasMessageContaining("\"sent\" is missing");
  }

  @Test
  void refusesALaterFormat() throws IOException {
    edit("run.json", text -> text.replace("\"format_version\": 1", "\"format_version\": 2"));
    assertThatThrownBy(() -> Run.open(folder)).hasMessageContaining("format version 2");
  }
}
