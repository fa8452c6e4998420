;; The inner loop of flips.ts, which in JavaScript has half the speed of C. `node scripts/flips.js` assembles it into
;; flips-binary.ts, so that a program holds all that it needs.
;;
;; A slot is the byte address 16·term + 4·place. The tables, by address:
;;   0        keys: 4·factor + kind for each slot. Only factors of one kind match.
;;   4096     chains of a hash table, in 16 bits: the next slot after each slot, and from node 4096 on the first of
;;            each of 8,192 buckets. -1 ends a chain.
;;   32768    pairs: every two slots of different terms with equal keys, as 1024·earlier + later in their chain.
;;   2129920  positions: where each pair is among the pairs.
;; `$end` is the length of the pairs in bytes. The functions that change it return it.
(module
  (memory (export "memory") 97)

  ;; Puts a key in a slot that is in no chain.
  (func $link (export "link") (param $slot i32) (param $key i32) (param $end i32) (result i32)
    (local $head i32) (local $other i32) (local $pair i32)
    (local.set $head
      (i32.shl (i32.shr_u (i32.mul (local.get $key) (i32.const 0x9e3779b1)) (i32.const 19)) (i32.const 1)))
    (i32.store16 offset=4096 (local.get $slot) (local.tee $other (i32.load16_s offset=8192 (local.get $head))))
    (i32.store16 offset=8192 (local.get $head) (local.get $slot))
    (i32.store (local.get $slot) (local.get $key))
    (if (i32.ge_s (local.get $other) (i32.const 0)) (then
      (loop $chain
        (if (i32.eq (i32.load (local.get $other)) (local.get $key)) (then
          (if (i32.ge_u (i32.xor (local.get $other) (local.get $slot)) (i32.const 16)) (then
            (local.set $pair (i32.or (i32.shl (local.get $slot) (i32.const 10)) (local.get $other)))
            (i32.store offset=32768 (local.get $end) (local.get $pair))
            (i32.store offset=2129920 (local.get $pair) (local.get $end))
            (local.set $end (i32.add (local.get $end) (i32.const 4)))))))
        (br_if $chain (i32.ge_s (local.tee $other (i32.load16_s offset=4096 (local.get $other))) (i32.const 0))))))
    (local.get $end))

  ;; Takes a slot out of its chain, and its pairs out of the pairs.
  (func $unlink (param $slot i32) (param $end i32) (result i32)
    (local $key i32) (local $before i32) (local $other i32) (local $at i32) (local $last i32)
    (local.set $key (i32.load (local.get $slot)))
    (local.set $before (i32.add (i32.const 4096)
      (i32.shl (i32.shr_u (i32.mul (local.get $key) (i32.const 0x9e3779b1)) (i32.const 19)) (i32.const 1))))
    (loop $earlier
      (if (i32.ne (local.tee $other (i32.load16_s offset=4096 (local.get $before))) (local.get $slot)) (then
        (if (i32.eq (i32.load (local.get $other)) (local.get $key)) (then
          (if (i32.ge_u (i32.xor (local.get $other) (local.get $slot)) (i32.const 16)) (then
            (local.set $at
              (i32.load offset=2129920 (i32.or (i32.shl (local.get $other) (i32.const 10)) (local.get $slot))))
            (local.set $last (i32.load offset=32768 (local.tee $end (i32.sub (local.get $end) (i32.const 4)))))
            (i32.store offset=32768 (local.get $at) (local.get $last))
            (i32.store offset=2129920 (local.get $last) (local.get $at))))))
        (local.set $before (local.get $other))
        (br $earlier))))
    (i32.store16 offset=4096 (local.get $before) (local.tee $other (i32.load16_s offset=4096 (local.get $slot))))
    (if (i32.ge_s (local.get $other) (i32.const 0)) (then
      (loop $later
        (if (i32.eq (i32.load (local.get $other)) (local.get $key)) (then
          (if (i32.ge_u (i32.xor (local.get $other) (local.get $slot)) (i32.const 16)) (then
            (local.set $at
              (i32.load offset=2129920 (i32.or (i32.shl (local.get $slot) (i32.const 10)) (local.get $other))))
            (local.set $last (i32.load offset=32768 (local.tee $end (i32.sub (local.get $end) (i32.const 4)))))
            (i32.store offset=32768 (local.get $at) (local.get $last))
            (i32.store offset=2129920 (local.get $last) (local.get $at))))))
        (br_if $later (i32.ge_s (local.tee $other (i32.load16_s offset=4096 (local.get $other))) (i32.const 0))))))
    (local.get $end))

  ;; Makes up to `$most` flips, and stops after one that makes a factor 0. Returns how many it made.
  (func (export "flip") (param $end i32) (param $most i32) (param $seed i32) (result i32)
    (local $made i32) (local $bits i32) (local $pair i32) (local $swap i32) (local $x i32) (local $y i32)
    (local $second i32) (local $third i32) (local $b i32) (local $e i32) (local $newB i32) (local $newE i32)
    (loop $flip
      (local.set $seed (i32.add (local.get $seed) (i32.const 0x9e3779b9)))
      (local.set $bits
        (i32.mul (i32.xor (local.get $seed) (i32.shr_u (local.get $seed) (i32.const 16))) (i32.const 0x21f0aaad)))
      (local.set $bits
        (i32.mul (i32.xor (local.get $bits) (i32.shr_u (local.get $bits) (i32.const 15))) (i32.const 0x735a2d97)))
      ;; The top 16 bits draw a pair, the next its order, and the next which other place comes second.
      (local.set $pair (i32.load offset=32768 (i32.and (i32.const -4)
        (i32.shr_u (i32.mul (i32.shr_u (local.get $bits) (i32.const 16)) (local.get $end)) (i32.const 16)))))
      (local.set $swap (i32.and
        (i32.xor (local.get $pair) (i32.shr_u (local.get $pair) (i32.const 10)))
        (i32.shr_s (i32.shl (local.get $bits) (i32.const 16)) (i32.const 31))))
      (local.set $x (i32.xor (local.get $pair) (local.get $swap)))
      (local.set $y (i32.xor (i32.shr_u (local.get $pair) (i32.const 10)) (local.get $swap)))
      ;; Each constant has four bits for each place: what turns its slot one or two places on, by exclusive or.
      (local.set $second (i32.xor (i32.const 0x8c4)
        (i32.and (i32.shr_s (i32.shl (local.get $bits) (i32.const 17)) (i32.const 31)) (i32.const 0x48c))))
      (local.set $third (i32.xor (local.get $second) (i32.const 0x48c)))
      (local.set $x (i32.and (local.get $x) (i32.const 4092)))
      (local.set $y (i32.and (local.get $y) (i32.const 4092)))
      (local.set $b (i32.xor (local.get $x)
        (i32.and (i32.shr_u (local.get $second) (i32.and (local.get $x) (i32.const 12))) (i32.const 12))))
      (local.set $e (i32.xor (local.get $y)
        (i32.and (i32.shr_u (local.get $third) (i32.and (local.get $y) (i32.const 12))) (i32.const 12))))
      (local.set $newB (i32.xor (i32.load (local.get $b)) (i32.and (i32.const -4) (i32.load (i32.xor (local.get $y)
        (i32.and (i32.shr_u (local.get $second) (i32.and (local.get $y) (i32.const 12))) (i32.const 12)))))))
      (local.set $newE (i32.xor (i32.load (local.get $e)) (i32.and (i32.const -4) (i32.load (i32.xor (local.get $x)
        (i32.and (i32.shr_u (local.get $third) (i32.and (local.get $x) (i32.const 12))) (i32.const 12)))))))
      (local.set $end (call $link (local.get $b) (local.get $newB) (call $unlink (local.get $b) (local.get $end))))
      (local.set $end (call $link (local.get $e) (local.get $newE) (call $unlink (local.get $e) (local.get $end))))
      (br_if $flip (i32.and
        (i32.lt_s (local.tee $made (i32.add (local.get $made) (i32.const 1))) (local.get $most))
        (i32.and (i32.gt_u (local.get $newB) (i32.const 3)) (i32.gt_u (local.get $newE) (i32.const 3))))))
    (local.get $made)))
