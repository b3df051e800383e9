#!/usr/bin/env bash
# A Netty server with pooled direct buffers compresses 20,000 answers for the JDK's client, on virtual threads.
# packages: libnetty-java
cat >Echo.java <<'END'
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.*;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

class Answer extends SimpleChannelInboundHandler<FullHttpRequest> {
    @Override protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        var answer = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, request.content().copy());
        HttpUtil.setContentLength(answer, answer.content().readableBytes());
        context.writeAndFlush(answer);
    }
}

void main() throws Exception {
    var loops = new NioEventLoopGroup(2);
    var address = (InetSocketAddress) new ServerBootstrap().group(loops).channel(NioServerSocketChannel.class)
        .childHandler(new ChannelInitializer<io.netty.channel.Channel>() {
            @Override protected void initChannel(io.netty.channel.Channel channel) {
                channel.pipeline().addLast(new HttpServerCodec(), new HttpObjectAggregator(1 << 20),
                    new HttpContentCompressor(1), new Answer());
            }
        }).bind("127.0.0.1", 0).sync().channel().localAddress();
    var echoed = new LongAdder();
    try (var client = java.net.http.HttpClient.newHttpClient();
         var pool = Executors.newVirtualThreadPerTaskExecutor()) {
        for (int user = 0; user < 50; user++) pool.submit(() -> {
            for (int n = 1; n <= 400; n++) {
                String text = ("order " + n).repeat(n);
                var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + address.getPort()))
                    .header("Accept-Encoding", "gzip").POST(HttpRequest.BodyPublishers.ofString(text)).build();
                var answer = client.send(request, HttpResponse.BodyHandlers.ofInputStream());
                try (var body = new GZIPInputStream(answer.body())) {
                    if (new String(body.readAllBytes()).equals(text)) echoed.increment();
                }
            }
            return null;
        });
    }
    loops.shutdownGracefully(0, 5, TimeUnit.SECONDS);
    IO.println(echoed + " echoed");
    System.exit(echoed.sum() == 20_000 ? 0 : 1);
}
END
CLASSPATH=$(printf '/usr/share/java/netty-%s.jar:' buffer codec codec-http common handler resolver transport) \
  java Echo.java
