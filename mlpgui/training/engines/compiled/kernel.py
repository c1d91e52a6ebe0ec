"""The loop over epochs and tiles of rows.

Threads all run the same loop and meet twice a tile: they share out its rows, then the weights.
No sum is ever split between them, so their number does not change the result.
"""

from mlpgui.training.engines.compiled.codes import (
    ARRIVALS,
    EPOCH,
    FINISHED,
    GRADIENT,
    POSITION,
    SHUFFLED_EPOCH,
    TRAINING,
    VALIDATION,
)
from mlpgui.training.engines.compiled.language.control import as_long_as, loop, when
from mlpgui.training.engines.compiled.language.processor import denormals_flushed, meet
from mlpgui.training.engines.compiled.language.simd import lanes, load, store
from mlpgui.training.engines.compiled.language.values import (
    Record,
    Value,
    Variable,
    least,
    real,
    where,
)
from mlpgui.training.engines.compiled.online.rows import learn_rows
from mlpgui.training.engines.compiled.passes import (
    activate,
    add_up,
    pass_back,
    take_rows,
    tile_losses,
)
from mlpgui.training.engines.compiled.updates import adam_corrections, learn_block

ROW_GRAIN = 4


def scrambled(seed: Value, count: Value) -> Value:
    """SplitMix64. Randomness by counting needs no state, so a run can be cut anywhere."""
    bits = seed + (count + 1) * 0x9E3779B97F4A7C15
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return (bits ^ (bits >> 31)) >> 1


def shuffle_rows(job: Record, epoch: Value) -> None:
    order, key = job.order, scrambled(job.seed, epoch)
    for row in loop(0, job.training):
        partner = (scrambled(key, row) >> 32) * (row + 1) >> 31
        order[row] = order[partner]
        order[partner] = row
    job.counts[SHUFFLED_EPOCH] = epoch


def share_of(count: Value, grain: int, thread: Value, threads: Value) -> tuple[Value, Value]:
    """The start and length of one thread's part of `count` things, in whole grains."""
    start, stop = Variable(0), Variable(count)
    with when(threads > 1):
        grains = (count + grain - 1) // grain
        start.set(least(count, grains * thread // threads * grain))
        stop.set(least(count, grains * (thread + 1) // threads * grain))
    return start.now(), stop - start


def pass_rows(
    job: Record, epoch: Value, position: Value, top: Value, count: Value, batch_rows: Value
) -> None:
    """Forwards, and for training rows back, over `count` rows of the tile at `position`."""
    learning = position < job.training
    key = scrambled(~job.seed, epoch * job.own_rows + position) >> 8
    take_rows(job, position, top, count, where(learning, job.input_noise, 0), key)
    for number in loop(1, job.last + 1):
        add_up(job, job.layers[number], top, count)
        dropout = where(learning & (number < job.last), job.dropout, 0)
        activate(job.layers[number], top, count, dropout, key + number * 0x2545F491)
    tile_losses(job, position, top, count, 1 / real(batch_rows), learning)
    with when(learning):
        for number in loop(job.last - 1, 0, -1):
            pass_back(job, number, top, count)


def train(job: Record, allowed: Value, threads: Value, thread: Value) -> None:
    """Work through about `allowed` rows. Having finished an epoch, it begins none that it cannot end."""
    counts, totals, gate, leads = job.counts, job.totals, job.counts + ARRIVALS, thread == 0
    training, batch, steps = job.training, job.batch, (job.training + job.batch - 1) // job.batch
    epoch, position = Variable(counts[EPOCH]), Variable(counts[POSITION])
    budget, finished, more = Variable(allowed), Variable(0), Variable(allowed > 0)
    with denormals_flushed(), as_long_as(more.now):
        with when(leads & (job.shuffle > 0) & (counts[SHUFFLED_EPOCH] != epoch)):
            shuffle_rows(job, epoch)
        meet(gate, threads)
        first_rate = job.rates[2 * finished]
        rate_slope = (job.rates[2 * finished + 1] - first_rate) / steps
        with when((job.one_row > 0) & (position < training)):
            start = position.now()
            learn_rows(job, position, budget, first_rate, rate_slope)
            budget += start - position
        with as_long_as(lambda: (position < job.rows) & (budget > 0)):
            learning, step = position < training, position // batch
            batch_start = step * batch
            batch_end = where(learning, least(training, batch_start + batch), job.rows)
            rows = least(job.tile, batch_end - position)
            top, count = share_of(rows, ROW_GRAIN, thread, threads)
            pass_rows(job, epoch, position, top, count, batch_end - batch_start)
            meet(gate, threads)
            with when(leads):
                tile_loss = Variable(0.0)
                for row in loop(0, rows):
                    tile_loss += job.row_losses[row]
                totals[where(learning, TRAINING, VALIDATION)] += tile_loss
            with when(learning):
                rate = first_rate + rate_slope * (step + 0.5)
                unbias = adam_corrections(job, epoch * steps + step + 1)
                ends = position == batch_start, position + rows == batch_end
                for number in loop(0, job.layers[job.last].blocks_end):
                    block = job.blocks[number]
                    sources = share_of(block.rows, lanes(job.memory), thread, threads)
                    learn_block(job, block, *sources, rows, *ends, thread, rate, *unbias)
            meet(gate, threads)
            position += rows
            budget += -rows
        more.set(False)
        with when(position == job.rows):
            with when(leads):
                for part in (TRAINING, VALIDATION):
                    job.losses[2 * finished + part], totals[part] = totals[part], 0
            more.set((finished + 1 < job.epochs) & (budget >= job.rows))
            with when(leads & more):
                length = GRADIENT * job.span
                for at in loop(0, length, lanes(job.memory)):
                    store(job.records, finished * length + at, load(job.memory, at))
            epoch += 1
            finished += 1
            position.set(0)
    with when(leads):
        counts[EPOCH], counts[POSITION], counts[FINISHED] = epoch, position, finished
