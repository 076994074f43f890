package org.quern.statics;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** The methods of the program that can run from some starting points, and the fields they use. */
final class Reach {
  /** The names of the methods that change a collection, a builder, an atomic or a Writable. */
  private static final String CHANGERS = "(add|put|set|remove|clear|append|insert|offer|poll|push"
      + "|pop|merge|compute|load|increment|decrement|getAnd).*";

  final Set<String> read = new TreeSet<>();
  /** The fields that are assigned, and those that get a method's argument as it is. */
  final Set<String> assigned = new HashSet<>();
  final Set<String> setFromArgument = new HashSet<>();
  /** For each field, the methods that assign it or change the object in it. */
  final Map<String, Set<MethodNode>> writers = new HashMap<>();
  final Set<MethodNode> methods = new HashSet<>();

  private final Program program;
  private final boolean runsNamedClasses;
  private final Set<String> instantiated = new HashSet<>();
  private final Deque<Runnable> pending = new ArrayDeque<>();

  /** With `runsNamedClasses`, a class that the code merely names may be made by reflection. */
  Reach(Program program, boolean runsNamedClasses) {
    this.program = program;
    this.runsNamedClasses = runsNamedClasses;
  }

  /** Anything may be called on an object of the class, but for the `run` of a Tool. */
  void instantiate(String name) {
    if (instantiated.add(name)) {
      addMethods(name, method -> (method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) == 0
          && !(runsNamedClasses
              && (method.name + method.desc).equals("run([Ljava/lang/String;)I")));
    }
  }

  /** Those of a class and its supertypes that pass the test, and their initializers. */
  void addMethods(String name, Predicate<MethodNode> test) {
    for (ClassNode node : program.lineageOf(name)) {
      for (MethodNode method : node.methods) {
        if ((method.name.equals("<clinit>") || test.test(method)) && methods.add(method)) {
          pending.add(() -> visit(node, method));
        }
      }
    }
  }

  Reach finish() {
    while (!pending.isEmpty()) {
      pending.remove().run();
    }
    return this;
  }

  private void call(String owner, String name, String descriptor) {
    addMethods(owner, method -> method.name.equals(name) && method.desc.equals(descriptor));
  }

  private void visit(ClassNode owner, MethodNode method) {
    boolean readsObject = false;
    for (AbstractInsnNode step : method.instructions) {
      if (step instanceof MethodInsnNode) {
        call(((MethodInsnNode) step).owner, ((MethodInsnNode) step).name,
            ((MethodInsnNode) step).desc);
      } else if (step.getOpcode() == Opcodes.NEW) {
        instantiate(((TypeInsnNode) step).desc);
      } else if (step instanceof LdcInsnNode) {
        visitConstant(((LdcInsnNode) step).cst);
      } else if (step instanceof InvokeDynamicInsnNode) {
        Arrays.stream(((InvokeDynamicInsnNode) step).bsmArgs).forEach(this::visitConstant);
      } else if (step.getOpcode() == Opcodes.GETSTATIC || step.getOpcode() == Opcodes.PUTSTATIC) {
        readsObject |= visitField((FieldInsnNode) step, method);
      }
    }
    if (readsObject && !method.name.equals("<clinit>")) {
      findChanges(owner, method);
    }
  }

  private void visitConstant(Object constant) {
    if (constant instanceof Handle) {
      Handle target = (Handle) constant;
      call(target.getOwner(), target.getName(), target.getDesc());
      if (target.getTag() == Opcodes.H_NEWINVOKESPECIAL) {
        instantiate(target.getOwner());
      }
    } else if (runsNamedClasses && constant instanceof Type) {
      instantiate(((Type) constant).getInternalName());
    } else if (runsNamedClasses && constant instanceof String) {
      instantiate(((String) constant).replace('.', '/'));
    }
  }

  /** Returns whether it reads an object from a field of the program's. */
  private boolean visitField(FieldInsnNode access, MethodNode method) {
    String field = program.nameOf(access);
    if (field == null) {
      return false;
    }
    addMethods(access.owner, any -> false);
    if (access.getOpcode() == Opcodes.GETSTATIC) {
      read.add(field);
      return access.desc.length() > 1;
    }
    if (!method.name.equals("<clinit>")) {
      assigned.add(field);
      writers.computeIfAbsent(field, any -> new HashSet<>()).add(method);
      if (access.getPrevious() instanceof VarInsnNode && ((VarInsnNode) access.getPrevious()).var
          < (Type.getArgumentsAndReturnSizes(method.desc) >> 2) - 1) {
        setFromArgument.add(field);
      }
    }
    return false;
  }

  /** Notes the fields whose object the method changes where it has just read it. */
  private void findChanges(ClassNode owner, MethodNode method) {
    Consumer<SourceValue> changed = object -> {
      for (AbstractInsnNode source : object.insns) {
        String field = source.getOpcode() == Opcodes.GETSTATIC
            ? program.nameOf((FieldInsnNode) source) : null;
        if (field != null) {
          writers.computeIfAbsent(field, any -> new HashSet<>()).add(method);
        }
      }
    };
    try {
      new Analyzer<>(new SourceInterpreter(Opcodes.ASM9) {
        @Override
        public SourceValue copyOperation(AbstractInsnNode step, SourceValue value) {
          return value;
        }

        @Override
        public SourceValue binaryOperation(
            AbstractInsnNode step, SourceValue first, SourceValue second) {
          if (step.getOpcode() == Opcodes.PUTFIELD) {
            changed.accept(first);
          }
          return step.getOpcode() == Opcodes.AALOAD ? first
              : super.binaryOperation(step, first, second);
        }

        @Override
        public SourceValue ternaryOperation(
            AbstractInsnNode store, SourceValue array, SourceValue index, SourceValue value) {
          changed.accept(array);
          return super.ternaryOperation(store, array, index, value);
        }

        @Override
        public SourceValue naryOperation(
            AbstractInsnNode step, List<? extends SourceValue> values) {
          if (step instanceof MethodInsnNode && step.getOpcode() != Opcodes.INVOKESTATIC
              && ((MethodInsnNode) step).name.matches(CHANGERS)) {
            changed.accept(values.get(0));
          }
          return super.naryOperation(step, values);
        }
      }).analyze(owner.name, method);
    } catch (AnalyzerException e) {
      throw new IllegalArgumentException("the class " + owner.name + " is damaged", e);
    }
  }
}
