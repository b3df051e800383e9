#!/usr/bin/env bash
# The Kotlin compiler builds a program with coroutines, which then runs.
# conda-forge: kotlin
cat >Main.kt <<'END'
import kotlinx.coroutines.*
import kotlinx.coroutines.channels.*
import kotlinx.coroutines.flow.*

sealed interface Order {
    data class Buy(val count: Int) : Order
    data class Sell(val count: Int) : Order
}

fun main() = runBlocking(Dispatchers.Default) {
    val orders = Channel<Order>(64)
    launch {
        List(1000) { n -> launch { repeat(1000) { orders.send(if (it % 3 == 0) Order.Sell(n) else Order.Buy(it)) } } }
            .joinAll()
        orders.close()
    }
    println(orders.consumeAsFlow().map { when (it) { is Order.Buy -> it.count; is Order.Sell -> -it.count } }
        .fold(0L) { sum, count -> sum + count })
}
END
libraries=$(dirname "$(find "$CONDA_PREFIX" -name kotlin-compiler.jar)")
"$CONDA_PREFIX/bin/kotlinc" -cp "$libraries/kotlinx-coroutines-core-jvm.jar" -d classes Main.kt
sha256sum classes/*.class
java -cp "classes:$libraries/kotlinx-coroutines-core-jvm.jar:$libraries/kotlin-stdlib.jar" MainKt
