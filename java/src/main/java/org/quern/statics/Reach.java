package org.quern.statics;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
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

/** The methods of the program that can run from some starting points, and the fields they use. */
final class Reach {
  final Set<String> read = new TreeSet<>();
  /** The fields that are assigned, and those that get a method's argument as it is. */
  final Set<String> assigned = new HashSet<>();
  final Set<String> setFromArgument = new HashSet<>();
  /** For each field, the methods that assign it or change the object in it. */
  final Map<String, Set<MethodNode>> writers = new HashMap<>();
  /** For each field, the methods that give the container in it to another method. */
  final Map<String, Set<MethodNode>> lenders = new HashMap<>();
  /** As in FieldUses. */
  final Set<String> perhapsChanged = new HashSet<>();
  final Set<String> inspected = new HashSet<>();
  final Set<MethodNode> methods = new HashSet<>();
  final Set<String> instantiated = new HashSet<>();

  private final Program program;
  private final boolean runsNamedClasses;
  private final Deque<Runnable> pending = new ArrayDeque<>();
  private boolean skipsSetUp;
  private Reach afterSetUp;

  /** With `runsNamedClasses`, a class that the code merely names may be made by reflection. */
  Reach(Program program, boolean runsNamedClasses) {
    this.program = program;
    this.runsNamedClasses = runsNamedClasses;
  }

  /** Anything may be called on an object of the class, but for the `run` of a Tool. */
  Reach instantiate(String name) {
    if (instantiated.add(name)) {
      addMethods(name, method -> (method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) == 0
          && !(runsNamedClasses
              && (method.name + method.desc).equals("run([Ljava/lang/String;)I")));
    }
    return this;
  }

  /** The same classes, without the methods in which a task prepares itself. */
  Reach afterSetUp() {
    if (afterSetUp == null) {
      afterSetUp = new Reach(program, runsNamedClasses);
      afterSetUp.skipsSetUp = true;
      instantiated.forEach(afterSetUp::instantiate);
    }
    return afterSetUp.finish();
  }

  /** Adds the initializers of a class and its supertypes, and their methods that pass the test. */
  void addMethods(String name, Predicate<MethodNode> test) {
    for (ClassNode node : program.lineageOf(name)) {
      for (MethodNode method : node.methods) {
        if ((method.name.equals("<clinit>") || test.test(method))
            && !(skipsSetUp && method.name.matches("setup|configure|setConf"))
            && methods.add(method)) {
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
    boolean readsField = false;
    for (AbstractInsnNode step : method.instructions) {
      readsField |= program.fieldReadBy(step) != null;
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
        visitField((FieldInsnNode) step, method);
      }
    }
    if (readsField && !method.name.equals("<clinit>")) {
      FieldUses uses = new FieldUses(program, owner, method);
      uses.changed.forEach(field -> addWriter(field, method));
      uses.lent.forEach(
          field -> lenders.computeIfAbsent(field, any -> new HashSet<>()).add(method));
      perhapsChanged.addAll(uses.perhapsChanged);
      inspected.addAll(uses.inspected);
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

  private void visitField(FieldInsnNode access, MethodNode method) {
    String field = program.nameOf(access);
    if (field == null) {
      return;
    }
    addMethods(access.owner, any -> false);
    if (access.getOpcode() == Opcodes.GETSTATIC) {
      read.add(field);
    } else if (!method.name.equals("<clinit>")) {
      assigned.add(field);
      addWriter(field, method);
      if (access.getPrevious() instanceof VarInsnNode && ((VarInsnNode) access.getPrevious()).var
          < (Type.getArgumentsAndReturnSizes(method.desc) >> 2) - 1) {
        setFromArgument.add(field);
      }
    }
  }

  private void addWriter(String field, MethodNode method) {
    writers.computeIfAbsent(field, any -> new HashSet<>()).add(method);
  }
}
