package io.sluice.latency;

import static io.sluice.latency.VirtualService.MICRO;
import static io.sluice.latency.VirtualService.SECOND;
import static io.sluice.latency.VirtualService.lasting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.DoubleHistogram;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private static final String MARKUP =
      "</script><img src=x onerror=\"document.title='run'\">{{report.js}}$1";

  @TempDir Path folder;

  private Path foreignLog() throws IOException {
    Histogram reads = new Histogram(2);
    reads.recordValueWithCount(120, 5000);
    reads.setTag("reads");
    DoubleHistogram writes = new DoubleHistogram(3);
    writes.recordValueWithCount(0.5, 70);
    writes.setTag("<b>writes</b>");
    Path file = folder.resolve("other.hlog");
    HistogramLogWriter writer = new HistogramLogWriter(file.toFile());
    writer.outputLegend();
    writer.outputIntervalHistogram(0, 1, reads);
    writer.outputIntervalHistogram(0, 1, writes);
    writer.close();
    return file;
  }

  @Test
  void readsAnotherToolsLogByTagAndInItsUnit() throws IOException {
    assertThat(new Report().add(foreignLog(), TimeUnit.MICROSECONDS).html())
        .contains(
            "\"name\":\"other.hlog reads\",\"samples\":5000,\"table\":[{\"percentile\":50.0,\"nanos\":1200")
        .contains("\"samples\":70,\"table\":[{\"percentile\":50.0,\"nanos\":500,");
  }

  @Test
  void refusesWhatIsNoLog() throws IOException {
    Path file = Files.write(folder.resolve("photo.hlog"), new byte[] {-119, 'P', 'N', 'G', 0, -1});
    assertThatThrownBy(() -> new Report().add(file))
        .hasMessageContaining("not an HdrHistogram interval log");
    Files.writeString(file, "");
    assertThatThrownBy(() -> new Report().add(file)).hasMessageContaining("holds no intervals");
    assertThatThrownBy(() -> new Report().add(folder)).hasMessageContaining("holds no saved run");
  }

  @Test
  void drawsARunOnceHoweverManyOfItsFilesAreNamed() throws IOException {
    VirtualService.run(lasting(Load.even(100), 1), now -> now + MICRO).save(folder.resolve("a"));
    Report report = new Report().add(folder);
    String once = report.html();
    for (String file : List.of("a", "a/run.json", "a/latency.hlog", "a/latency.hgrm")) {
      report.add(folder.resolve(file));
    }
    assertThat(report.html()).isEqualTo(once);
  }

  @Test
  @Tag("browser")
  void chromiumDrawsThePlotsAndLabelsStayText() throws Exception {
    Report report = new Report().add(foreignLog());
    for (int rate : new int[] {1000, 4000}) {
      VirtualService service = new VirtualService();
      Generator generator =
          Generator.calling(() -> service.call(now -> Math.max(now, SECOND / 10) + MICRO))
              .label(MARKUP, MARKUP)
              .watch(CausesTest.seeing(new Stall(Cause.GC_PAUSE, true, 0, SECOND / 10)));
      report.add(MARKUP + rate, service.run(generator, lasting(Load.even(rate), 2)));
    }
    report.add("dead", VirtualService.run(lasting(Load.even(10), 1), _ -> Long.MAX_VALUE));

    String page = render(Files.writeString(folder.resolve("report.html"), report.html()));

    String body = page.substring(page.indexOf("<main>"), page.indexOf("</main>"));
    assertThat(page).contains("<title>Latency report</title>");
    assertThat(body.split("<canvas width=\"[1-9]", -1)).hasSize(3 + 1);
    assertThat(body)
        .contains(
            "&lt;/script&gt;&lt;img src=x",
            "{{report.js}}$1",
            "&lt;b&gt;writes",
            "server: GC pause",
            "Invalid: It lost 10 requests",
            "<dt class=\"\">cores</dt>")
        .doesNotContain("<img", "<b>");
    assertThat(folder.resolve("browser.log")).content().doesNotContain("CONSOLE");
  }

  private String render(Path page) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Objects.requireNonNullElse(System.getenv("CHROMIUM"), "chromium"),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-sync",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--enable-logging=stderr",
                "--user-data-dir=" + folder.resolve("profile"),
                "--dump-dom",
                page.toUri().toString()));
    if (System.getProperty("user.name").equals("root")) {
      command.add(1, "--no-sandbox");
    }
    Path dom = folder.resolve("dom.html");
    Process browser =
        new ProcessBuilder(command)
            .redirectOutput(dom.toFile())
            .redirectError(folder.resolve("browser.log").toFile())
            .start();
    try {
      assertThat(browser.waitFor()).isZero();
    } finally {
      browser.destroyForcibly();
    }
    return Files.readString(dom);
  }
}
