#include "bytecode/opcodes.h"

#include <string.h>

#define JUMPS SONDE_OP_JUMPS
#define ENDS SONDE_OP_ENDS
#define THROWS SONDE_OP_THROWS

const SondeOpcode sonde_opcodes[256] = {
    [0] = {1, 0, 0},                         /* nop */
    [1 ... 8] = {1, 0, 1},                   /* aconst_null, iconst */
    [9 ... 10] = {1, 0, 2},                  /* lconst */
    [11 ... 13] = {1, 0, 1},                 /* fconst */
    [14 ... 15] = {1, 0, 2},                 /* dconst */
    [16] = {2, 0, 1},                        /* bipush */
    [17] = {3, 0, 1},                        /* sipush */
    [18] = {2, 0, 1, THROWS},                /* ldc */
    [19] = {3, 0, 1, THROWS},                /* ldc_w */
    [20] = {3, 0, 2, THROWS},                /* ldc2_w */
    [21] = {2, 0, 1},                        /* iload */
    [22] = {2, 0, 2},                        /* lload */
    [23] = {2, 0, 1},                        /* fload */
    [24] = {2, 0, 2},                        /* dload */
    [25] = {2, 0, 1},                        /* aload */
    [26 ... 29] = {1, 0, 1},                 /* iload_n */
    [30 ... 33] = {1, 0, 2},                 /* lload_n */
    [34 ... 37] = {1, 0, 1},                 /* fload_n */
    [38 ... 41] = {1, 0, 2},                 /* dload_n */
    [42 ... 45] = {1, 0, 1},                 /* aload_n */
    [46] = {1, 2, 1, THROWS},                /* iaload */
    [47] = {1, 2, 2, THROWS},                /* laload */
    [48] = {1, 2, 1, THROWS},                /* faload */
    [49] = {1, 2, 2, THROWS},                /* daload */
    [50 ... 53] = {1, 2, 1, THROWS},         /* aaload, baload, caload, saload */
    [54] = {2, 1, 0},                        /* istore */
    [55] = {2, 2, 0},                        /* lstore */
    [56] = {2, 1, 0},                        /* fstore */
    [57] = {2, 2, 0},                        /* dstore */
    [58] = {2, 1, 0},                        /* astore */
    [59 ... 62] = {1, 1, 0},                 /* istore_n */
    [63 ... 66] = {1, 2, 0},                 /* lstore_n */
    [67 ... 70] = {1, 1, 0},                 /* fstore_n */
    [71 ... 74] = {1, 2, 0},                 /* dstore_n */
    [75 ... 78] = {1, 1, 0},                 /* astore_n */
    [79] = {1, 3, 0, THROWS},                /* iastore */
    [80] = {1, 4, 0, THROWS},                /* lastore */
    [81] = {1, 3, 0, THROWS},                /* fastore */
    [82] = {1, 4, 0, THROWS},                /* dastore */
    [83 ... 86] = {1, 3, 0, THROWS},         /* aastore, bastore, castore, sastore */
    [87] = {1, 1, 0},                        /* pop */
    [88] = {1, 2, 0},                        /* pop2 */
    [89] = {1, 1, 2},                        /* dup */
    [90] = {1, 2, 3},                        /* dup_x1 */
    [91] = {1, 3, 4},                        /* dup_x2 */
    [92] = {1, 2, 4},                        /* dup2 */
    [93] = {1, 3, 5},                        /* dup2_x1 */
    [94] = {1, 4, 6},                        /* dup2_x2 */
    [95] = {1, 2, 2},                        /* swap */
    [96] = {1, 2, 1},                        /* iadd */
    [97] = {1, 4, 2},                        /* ladd */
    [98] = {1, 2, 1},                        /* fadd */
    [99] = {1, 4, 2},                        /* dadd */
    [100] = {1, 2, 1},                       /* isub */
    [101] = {1, 4, 2},                       /* lsub */
    [102] = {1, 2, 1},                       /* fsub */
    [103] = {1, 4, 2},                       /* dsub */
    [104] = {1, 2, 1},                       /* imul */
    [105] = {1, 4, 2},                       /* lmul */
    [106] = {1, 2, 1},                       /* fmul */
    [107] = {1, 4, 2},                       /* dmul */
    [108] = {1, 2, 1, THROWS},               /* idiv */
    [109] = {1, 4, 2, THROWS},               /* ldiv */
    [110] = {1, 2, 1},                       /* fdiv */
    [111] = {1, 4, 2},                       /* ddiv */
    [112] = {1, 2, 1, THROWS},               /* irem */
    [113] = {1, 4, 2, THROWS},               /* lrem */
    [114] = {1, 2, 1},                       /* frem */
    [115] = {1, 4, 2},                       /* drem */
    [116] = {1, 1, 1},                       /* ineg */
    [117] = {1, 2, 2},                       /* lneg */
    [118] = {1, 1, 1},                       /* fneg */
    [119] = {1, 2, 2},                       /* dneg */
    [120] = {1, 2, 1},                       /* ishl */
    [121] = {1, 3, 2},                       /* lshl */
    [122] = {1, 2, 1},                       /* ishr */
    [123] = {1, 3, 2},                       /* lshr */
    [124] = {1, 2, 1},                       /* iushr */
    [125] = {1, 3, 2},                       /* lushr */
    [126] = {1, 2, 1},                       /* iand */
    [127] = {1, 4, 2},                       /* land */
    [128] = {1, 2, 1},                       /* ior */
    [129] = {1, 4, 2},                       /* lor */
    [130] = {1, 2, 1},                       /* ixor */
    [131] = {1, 4, 2},                       /* lxor */
    [132] = {3, 0, 0},                       /* iinc */
    [133] = {1, 1, 2},                       /* i2l */
    [134] = {1, 1, 1},                       /* i2f */
    [135] = {1, 1, 2},                       /* i2d */
    [136] = {1, 2, 1},                       /* l2i */
    [137] = {1, 2, 1},                       /* l2f */
    [138] = {1, 2, 2},                       /* l2d */
    [139] = {1, 1, 1},                       /* f2i */
    [140] = {1, 1, 2},                       /* f2l */
    [141] = {1, 1, 2},                       /* f2d */
    [142] = {1, 2, 1},                       /* d2i */
    [143] = {1, 2, 2},                       /* d2l */
    [144] = {1, 2, 1},                       /* d2f */
    [145 ... 147] = {1, 1, 1},               /* i2b, i2c, i2s */
    [148] = {1, 4, 1},                       /* lcmp */
    [149 ... 150] = {1, 2, 1},               /* fcmp */
    [151 ... 152] = {1, 4, 1},               /* dcmp */
    [153 ... 158] = {3, 1, 0, JUMPS},        /* if */
    [159 ... 166] = {3, 2, 0, JUMPS},        /* if_icmp, if_acmp */
    [167] = {3, 0, 0, JUMPS | ENDS},         /* goto */
    [168] = {3, 0, 1, JUMPS},                /* jsr */
    [169] = {2, 0, 0, ENDS},                 /* ret */
    [170 ... 171] = {1, 1, 0, JUMPS | ENDS}, /* tableswitch, lookupswitch */
    [172] = {1, 1, 0, ENDS},                 /* ireturn */
    [173] = {1, 2, 0, ENDS},                 /* lreturn */
    [174] = {1, 1, 0, ENDS},                 /* freturn */
    [175] = {1, 2, 0, ENDS},                 /* dreturn */
    [176] = {1, 1, 0, ENDS},                 /* areturn */
    [177] = {1, 0, 0, ENDS},                 /* return */
    [178 ... 181] = {3, 0, 0, THROWS},       /* getstatic, putstatic, getfield, putfield */
    [182 ... 184] = {3, 0, 0, THROWS},       /* invokevirtual, invokespecial, invokestatic */
    [185 ... 186] = {5, 0, 0, THROWS},       /* invokeinterface, invokedynamic */
    [187] = {3, 0, 1, THROWS},               /* new */
    [188] = {2, 1, 1, THROWS},               /* newarray */
    [189] = {3, 1, 1, THROWS},               /* anewarray */
    [190] = {1, 1, 1, THROWS},               /* arraylength */
    [191] = {1, 1, 0, THROWS | ENDS},        /* athrow */
    [192 ... 193] = {3, 1, 1, THROWS},       /* checkcast, instanceof */
    [194 ... 195] = {1, 1, 0, THROWS},       /* monitorenter, monitorexit */
    [196] = {4, 0, 0},                       /* wide */
    [197] = {4, 0, 1, THROWS},               /* multianewarray */
    [198 ... 199] = {3, 1, 0, JUMPS},        /* ifnull, ifnonnull */
    [200] = {5, 0, 0, JUMPS | ENDS},         /* goto_w */
    [201] = {5, 0, 1, JUMPS},                /* jsr_w */
};

const char *sonde_descriptor_skip(const char *descriptor)
{
    descriptor += strspn(descriptor, "[");
    if (*descriptor == 'L')
        descriptor = strchr(descriptor, ';');
    else if (!*descriptor || !strchr("BCDFIJSZ", *descriptor))
        return nullptr;
    return descriptor ? descriptor + 1 : nullptr;
}
