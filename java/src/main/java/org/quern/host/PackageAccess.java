package org.quern.host;

import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Lets a user's class in one of Hadoop's packages use that package's members. On a cluster both
 * have one class loader. Here they have two, so the JVM would refuse, and each such use becomes a
 * call through a method handle.
 */
public final class PackageAccess extends MethodVisitor {
  private static final Handle LINK = new Handle(Opcodes.H_INVOKESTATIC,
      Type.getInternalName(PackageAccess.class), "link",
      MethodType.methodType(CallSite.class, MethodHandles.Lookup.class, String.class,
          MethodType.class, String.class, String.class, String.class).toMethodDescriptorString(),
      false);

  private final String ownPackage;
  /** How many `new` await their constructor. A constructor with none is that of `super`. */
  private int unconstructed;

  private PackageAccess(MethodVisitor next, String className) {
    super(Opcodes.ASM9, next);
    ownPackage = packageOf(className);
  }

  static byte[] granted(byte[] code) {
    ClassReader reader = new ClassReader(code);
    if (reader.readUnsignedShort(6) < Opcodes.V1_7) {
      return code; // Its version has no invokedynamic.
    }
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
      @Override
      public MethodVisitor visitMethod(
          int access, String name, String descriptor, String signature, String[] exceptions) {
        return new PackageAccess(super.visitMethod(access, name, descriptor, signature, exceptions),
            reader.getClassName());
      }
    }, 0);
    return writer.toByteArray();
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    unconstructed += opcode == Opcodes.NEW ? 1 : 0;
    super.visitTypeInsn(opcode, type);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    boolean constructs = name.equals("<init>") && unconstructed > 0;
    unconstructed -= constructs ? 1 : 0;
    if (opcode == Opcodes.INVOKESPECIAL && !constructs || !isHidden(owner, name, descriptor)) {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    } else if (constructs) {
      visitInvokeDynamicInsn("call", descriptor.replace(")V", ")L" + owner + ";"), LINK, owner,
          name, descriptor);
      // The handle has made the object, which takes the place of the two that `new` and `dup` left.
      for (int step : new int[] {Opcodes.DUP_X2, Opcodes.POP, Opcodes.POP2}) {
        visitInsn(step);
      }
    } else {
      String receiver = opcode == Opcodes.INVOKESTATIC ? "" : "L" + owner + ";";
      visitInvokeDynamicInsn("call", "(" + receiver + descriptor.substring(1), LINK, owner, name,
          descriptor);
    }
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    if (!isHidden(owner, name, descriptor)) {
      super.visitFieldInsn(opcode, owner, name, descriptor);
      return;
    }
    boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
    boolean gets = opcode == Opcodes.GETSTATIC || opcode == Opcodes.GETFIELD;
    String type = (isStatic ? "(" : "(L" + owner + ";")
        + (gets ? ")" + descriptor : descriptor + ")V");
    visitInvokeDynamicInsn(gets ? "get" : "put", type, LINK, owner, name, descriptor);
  }

  private boolean isHidden(String owner, String name, String descriptor) {
    Member member = packageOf(owner).equals(ownPackage) && !UserLoader.reloads(owner)
        ? find(owner, name, descriptor) : null;
    return member != null && (member.getModifiers() & (Modifier.PUBLIC | Modifier.PRIVATE)) == 0;
  }

  private static String packageOf(String className) {
    return className.substring(0, className.lastIndexOf('/') + 1);
  }

  /** Null unless the owner is on the JVM's own class path, and has or inherits such a member. */
  private static Member find(String owner, String name, String descriptor) {
    List<Member> members = new ArrayList<>();
    try {
      Class<?> type = PackageAccess.class.getClassLoader().loadClass(owner.replace('/', '.'));
      members.addAll(Arrays.asList(type.getDeclaredConstructors()));
      for (; type != null && type != Object.class; type = type.getSuperclass()) {
        members.addAll(Arrays.asList(type.getDeclaredMethods()));
        members.addAll(Arrays.asList(type.getDeclaredFields()));
      }
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      return null;
    }
    return members.stream().filter(member -> signatureOf(member).equals(name + descriptor))
        .findFirst().orElse(null);
  }

  private static String signatureOf(Member member) {
    if (member instanceof Constructor) {
      return "<init>" + Type.getConstructorDescriptor((Constructor<?>) member);
    }
    return member.getName() + (member instanceof Method ? Type.getMethodDescriptor((Method) member)
        : Type.getDescriptor(((Field) member).getType()));
  }

  /** The JVM calls this once for each use that was replaced. */
  public static CallSite link(MethodHandles.Lookup caller, String use, MethodType type,
      String owner, String name, String descriptor) throws IllegalAccessException {
    Member member = find(owner, name, descriptor);
    ((AccessibleObject) member).setAccessible(true);
    MethodHandle handle;
    if (member instanceof Field) {
      Field field = (Field) member;
      handle = use.equals("get") ? caller.unreflectGetter(field) : caller.unreflectSetter(field);
    } else {
      handle = member instanceof Method ? caller.unreflect((Method) member)
          : caller.unreflectConstructor((Constructor<?>) member);
    }
    return new ConstantCallSite(handle.asFixedArity().asType(type));
  }
}
